#pragma once

#include <cstddef>
#include <string_view>

namespace kiln::contour {

/// Reads the numbers and words of SVG's small languages. Every step passes over the spaces that follow it.
class Scanner {
public:
  /// `subject` names the text in errors, as "path data".
  Scanner(std::string_view text, std::string_view subject);

  bool done() const { return position_ == text_.size(); }
  std::size_t position() const { return position_; }
  std::string_view rest() const { return text_.substr(position_); }
  /// The next character, or 0 at the end.
  char peek() const { return done() ? '\0' : text_[position_]; }

  /// Takes the next character if it is this one.
  bool take(char wanted);
  /// Takes any letters, or a per cent sign.
  std::string_view word();

  bool at_number() const;
  /// Takes a finite number, and a comma if one follows.
  double number();
  /// The same for a 0 or 1, which needs nothing to part it from the next number.
  bool flag();
  /// The same for a number that may have one of CSS's units of angle, and is then given in degrees, or the unit `px`.
  double pixels_or_degrees();

  /// Throws Error, which says what is wrong and quotes the place.
  [[noreturn]] void fail(std::string_view problem) const { fail_at(position_, problem); }
  [[noreturn]] void fail_at(std::size_t position, std::string_view problem) const;

private:
  void advance(std::size_t characters);

  std::string_view text_, subject_;
  std::size_t position_ = 0;
};

}  // namespace kiln::contour
