#include "ops/vector/path/scanner.hpp"
#include "ops/vector/path/syntax.hpp"

#include <utility>

namespace kiln::contour {
namespace {

class PathParser {
public:
  explicit PathParser(std::string_view text) : scanner_(text, "path data") {
    constexpr std::size_t characters_per_point = 8;  // Editors seldom write fewer.
    path_.reserve(text.size() / characters_per_point);
  }

  Path parse() && {
    if (!scanner_.done() && scanner_.peek() != 'M' && scanner_.peek() != 'm') scanner_.fail("expected M, to start");
    while (!scanner_.done()) {
      char command = read_command();
      do {
        const std::size_t start = scanner_.position();
        read_arguments(command);
        if (!path_.finite()) scanner_.fail_at(start, "the coordinates are too large");
        previous_ = command;
        if (command == 'M') command = 'L';
      } while (command != 'Z' && scanner_.at_number());
    }
    return std::move(path_);
  }

private:
  /// Returns it in upper case.
  char read_command() {
    constexpr std::string_view commands = "MLHVCSQTAZmlhvcsqtaz";
    const std::size_t index = commands.find(scanner_.peek());
    if (index == std::string_view::npos) scanner_.fail("expected a command (one of MLHVCSQTAZ) or a finite number");
    scanner_.take(commands[index]);
    scanner_.take(',');
    relative_ = index >= commands.size() / 2;
    return commands[index % (commands.size() / 2)];
  }

  void read_arguments(char command) {
    switch (command) {
      case 'M':
        return path_.move_to(point());
      case 'L':
        return path_.line_to(point());
      case 'H':
        return path_.line_to({origin().x + scanner_.number(), path_.current().y});
      case 'V':
        return path_.line_to({path_.current().x, origin().y + scanner_.number()});
      case 'C':
        return cubic(point());
      case 'S':
        return cubic(mirrored_control("CS"));
      case 'Q':
        return quadratic(point());
      case 'T':
        return quadratic(mirrored_control("QT"));
      case 'A':
        return arc();
      default:
        return path_.close();
    }
  }

  Point origin() const { return relative_ ? path_.current() : Point{}; }
  Point point() { return origin() + Point{scanner_.number(), scanner_.number()}; }

  /// The first control point of a smooth curve, which mirrors the last one if a curve of its family came before.
  Point mirrored_control(std::string_view family) const {
    const bool follows = family.find(previous_) != std::string_view::npos;
    return follows ? path_.current() + (path_.current() - control_) : path_.current();
  }

  void cubic(Point first) {
    control_ = point();
    path_.cubic_to(first, control_, point());
  }

  void quadratic(Point control) {
    control_ = control;
    path_.quadratic_to(control, point());
  }

  void arc() {
    const Arc arc{{scanner_.number(), scanner_.number()}, scanner_.number(), scanner_.flag(), scanner_.flag()};
    path_.arc_to(arc, point());
  }

  Scanner scanner_;
  Path path_;
  bool relative_ = false;
  char previous_ = 'M';
  Point control_;
};

}  // namespace

Path parse_path(std::string_view text) { return PathParser{text}.parse(); }

}  // namespace kiln::contour
