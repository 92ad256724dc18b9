#include "ops/vector/svg/librsvg/html_labels.hpp"

#include "ops/vector/svg/css.hpp"
#include "ops/vector/svg/shapes.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace kiln::svg {
namespace {

struct Word {
  std::string_view text;
  bool follows_space = false, follows_break = false;
  /// Which of the label's styles it has.
  std::size_t style = 0;
};

using Line = std::vector<Word>;

/// Breaks the lines where they would have more than so many letters.
std::vector<Line> lines_of(const std::vector<Word>& words, std::size_t longest) {
  std::vector<Line> lines;
  std::size_t letters = 0;
  for (const Word& word : words) {
    letters += word.text.size() + (word.follows_space ? 1 : 0);
    if (lines.empty() || word.follows_break || (word.follows_space && letters > longest)) {
      lines.emplace_back();
      letters = word.text.size();
    }
    lines.back().push_back(word);
  }
  return lines;
}

/// The most even lines that are no more than `count`, or else the fewest.
std::vector<Line> balanced_lines(const std::vector<Word>& words, double count) {
  std::size_t too_short = 0, enough = 0;
  for (const Word& word : words) enough += word.text.size() + 1;
  while (too_short + 1 < enough) {
    const std::size_t middle = (too_short + enough) / 2;
    (static_cast<double>(lines_of(words, middle).size()) <= count ? enough : too_short) = middle;
  }
  return lines_of(words, enough);
}

class Label {
public:
  Label(Element object, const StyleSheet& sheet, const Document& document)
      : object_(object),
        box_(object.find_child([](Element child) { return child.type() == pugi::node_element; })),
        sheet_(sheet),
        document_(document) {}

  /// Does nothing unless it is a label. Throws Unsupported if its box is faulty.
  void write_as_text() {
    const std::string display{value_in(sheet_.declarations_for(box_), "display")};
    const bool fits = display == "table-cell" || display == "table" || display == "inline-block";
    const std::string white_space_rule = inherited(box_, "white-space");
    keeps_newlines_ = white_space_rule == "break-spaces" || white_space_rule.starts_with("pre");
    if (!fits || !read(object_, "fill:currentColor;stroke:none") || words_.empty()) return;

    const Geometry geometry{object_, {}, document_};
    const contour::Point corner = geometry.point("x", "y"), size = geometry.point("width", "height");
    const std::string font = inherited(first_holder_, "font-size");
    const auto font_size = font.empty() ? Measures{}.font_size : read_number(font.substr(0, font.find("px")));
    const auto spacing = read_number(inherited(box_, "line-height"));
    const bool wraps = white_space_rule != "nowrap";
    if (!font_size || (wraps && !spacing) || size.x <= 0 || size.y <= 0) return;
    const double count = wraps ? std::round(size.y / (*font_size * spacing.value_or(1))) : 1;
    write(balanced_lines(words_, count), corner, size, *font_size);
  }

private:
  std::string inherited(Element element, std::string_view property) const {
    for (; element.type() == pugi::node_element; element = element.parent()) {
      std::string value{value_in(sheet_.declarations_for(element), property)};
      if (!value.empty()) return value;
    }
    return {};
  }

  /// Returns false if the element holds more than text.
  bool read(Element element, std::string style) {
    static const auto tags = words_of("a b br div em foreignObject i p span strong");
    static const auto properties = words_of("color font-family font-size font-style font-weight text-decoration");
    const std::string_view name = document_.name_of(element);
    if (std::ranges::find(tags, name) == tags.end()) return false;
    if (name == "b" || name == "strong") style += ";font-weight:bold";
    if (name == "i" || name == "em") style += ";font-style:italic";
    const std::vector<Declaration> declarations = sheet_.declarations_for(element);
    for (const std::string_view property : properties) {
      const std::string_view value = value_in(declarations, property);
      if (!value.empty()) style += fmt::format(";{}:{}", property, value);
    }
    if (const auto colour = value_in(declarations, "background-color"); !colour.empty()) {
      backgrounds_.emplace_back(colour);
    }
    constexpr std::size_t longest_style = 4096;
    if (style.size() > longest_style) return false;

    const bool is_block = name == "div" || name == "p";
    if (name == "br") break_line();
    next_.follows_break |= is_block;
    for (const Element child : element) {
      if (child.type() != pugi::node_element) {
        add_text(child, style);
      } else if (!read(child, style)) {
        return false;
      }
    }
    next_.follows_break |= is_block;
    return true;
  }

  void add_text(Element node, const std::string& style) {
    if (styles_.empty() || styles_.back() != style) styles_.push_back(style);
    for (std::string_view text = node.value(); !text.empty();) {
      const std::size_t length = std::min(text.find_first_of(white_space), text.size());
      if (length > 0) {
        if (first_holder_.empty()) first_holder_ = node.parent();
        next_.text = text.substr(0, length);
        next_.style = styles_.size() - 1;
        words_.push_back(std::exchange(next_, {}));
      } else if (text.front() == '\n' && keeps_newlines_) {
        break_line();
      } else {
        next_.follows_space = true;
      }
      text.remove_prefix(std::max<std::size_t>(length, 1));
    }
  }

  /// A second break in a row leaves an empty line.
  void break_line() {
    if (next_.follows_break) words_.push_back({.follows_break = true});
    next_.follows_break = true;
  }

  void write(const std::vector<Line>& lines, contour::Point corner, contour::Point size, double font_size) {
    // In most fonts, the baseline lies about this far below the middle of a line.
    constexpr double baseline_in_ems = 0.35;
    const std::string_view name = object_.name();
    const std::string prefix{name.substr(0, name.find(':') + 1)};
    const auto add = [&](Element parent, const char* kind, const std::string& style) {
      const Element added = parent.append_child((prefix + kind).c_str());
      set_attribute(added, "style", style);
      return added;
    };
    const Element group = object_.parent().insert_child_before((prefix + "g").c_str(), object_);
    set_attribute(group, "transform",
                  fmt::format("{} translate({} {})", object_.attribute("transform").value(), corner.x, corner.y));
    for (const std::string& colour : backgrounds_) {
      const Element rectangle = add(group, "rect", "stroke:none;opacity:1;fill:none;fill:" + colour);
      set_attribute(rectangle, "width", fmt::to_string(size.x));
      set_attribute(rectangle, "height", fmt::to_string(size.y));
    }
    // The installed font may be wider than the one that was measured, so a single line is centred in any case.
    const bool is_centred = lines.size() == 1 || inherited(box_, "text-align") == "center";
    const double pitch = size.y / static_cast<double>(lines.size());
    double baseline = baseline_in_ems * font_size - pitch / 2;
    for (const Line& line : lines) {
      baseline += pitch;
      const Element text = add(group, "text", is_centred ? "text-anchor:middle" : "text-anchor:start");
      set_attribute(text, "xml:space", "preserve");
      set_attribute(text, "x", fmt::to_string(is_centred ? size.x / 2 : 0));
      set_attribute(text, "y", fmt::to_string(baseline));
      for (auto word = line.begin(); word != line.end();) {
        const std::size_t style = word->style;
        std::string run;
        for (; word != line.end() && word->style == style; ++word) {
          run.append(word->follows_space && word != line.begin() ? " " : "").append(word->text);
        }
        if (!run.empty()) add(text, "tspan", styles_[style]).text() = run.c_str();
      }
    }
    set_attribute(object_, "requiredExtensions", "none");
  }

  Element object_, box_, first_holder_;
  const StyleSheet& sheet_;
  const Document& document_;
  bool keeps_newlines_ = false;
  std::vector<Word> words_;
  Word next_;
  std::vector<std::string> styles_, backgrounds_;
};

void write_labels_in(Element parent, const StyleSheet& sheet, const Document& document) {
  for (const Element child : parent) {
    if (document.name_of(child) != "foreignObject") {
      write_labels_in(child, sheet, document);
    } else if (document.conditions_hold(child)) {
      try {
        Label{child, sheet, document}.write_as_text();
      } catch (const Unsupported&) {  // NOLINT(bugprone-empty-catch): it stays HTML, which is refused if it is shown.
      }
    }
  }
}

}  // namespace

void write_labels_as_text(Document& document) { write_labels_in(document.root(), StyleSheet{document}, document); }

}  // namespace kiln::svg
