#include "ops/vector/svg/librsvg/new_css.hpp"

#include "ops/vector/svg/librsvg/references.hpp"
#include "ops/vector/svg/shapes.hpp"
#include "ops/vector/svg/style.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

namespace kiln::svg {
namespace {

using contour::Affine;

bool mentions(std::string_view css, std::string_view word) { return css.find(word) != std::string_view::npos; }

/// The names of the variables that some CSS defines, or of those that it uses.
std::vector<std::string_view> variables_in(std::string_view css, bool defined) {
  std::vector<std::string_view> names;
  for (const std::string_view piece : words_of(css, defined ? "{;" : "(")) {
    const std::string_view name = trimmed(piece.substr(0, piece.find_first_of(defined ? ":" : ",)")));
    if (name.starts_with("--")) names.push_back(name);
  }
  return names;
}

bool has_origin(std::string_view css) { return mentions(css, "transform-origin") || mentions(css, "transform-box"); }

/// What an element takes from those around it.
struct Surroundings {
  Style style;
  /// To pixels of the natural size. It is only a guess in a marker, a pattern or the like.
  Affine transform;
  bool is_placed = true, is_shown = true, is_copy = false;
  /// The `use` that refers straight to the element.
  Element use;
  int depth = 0;
};

/// Visits each element where it stands, and again for each `use` that shows it. Nothing changes until all are seen.
class CssWriter {
public:
  CssWriter(Document& document, Element start, contour::Point scale)
      : document_(document), sheet_(document), start_(start), scale_(scale) {
    for (const StyleSheet::Gap& gap : sheet_.gaps()) {
      // librsvg ignores at-rules such as @media.
      if (trimmed(gap.text).starts_with('@')) continue;
      gaps_.push_back(&gap);
      for (const std::string_view name : variables_in(gap.text, true)) unsure_variables_.emplace(name);
      gaps_transform_ |= mentions(gap.text, "transform:");
    }
  }

  StyleFindings write() && {
    const bool is_whole = start_ == document_.root();
    visit(document_.root(), {.is_placed = is_whole, .is_shown = is_whole});
    write_gaps();
    for (const auto& [element, declarations] : changes_) write_declarations(element, declarations);
    if (problems_.empty()) return findings_;
    for (const Element element : elements_in_use(document_, start_)) {
      if (problems_.contains(element)) document_.fail(element, problems_.at(element));
    }
    return findings_;
  }

private:
  void visit(Element element, Surroundings around) {
    const std::string_view name = document_.name_of(element);
    if (name.empty() || ++around.depth > Document::deepest || !document_.conditions_hold(element)) return;
    if (around.use.empty() && !document_.paints_in_place(element)) {
      if (around.is_copy) return;
      around.is_shown = name != "defs" && name != "symbol";
      around.is_placed = false;
    }
    around.is_shown |= element == start_;
    if (element == document_.root()) around.style.measures.viewport = page_size();
    restyle(element, around);

    const Element use = std::exchange(around.use, {});
    try {
      move_inside(element, use, around);
    } catch (const Unsupported&) {
      around.is_placed = false;
    }
    for (const Element child : name == "foreignObject" ? Element{} : element) visit(child, around);
    if (name == "use" && around.is_shown && document_.circular_use().empty()) {
      around.use = element;
      around.is_copy = true;
      visit(document_.target_of(element), std::move(around));
    }
  }

  contour::Point page_size() const try {
    return declared_size(document_).value_or(default_viewport);
  } catch (const Unsupported&) {
    return default_viewport;
  }

  /// Goes from an element's own units to those of what it holds or uses.
  void move_inside(Element element, Element use, Surroundings& around) const {
    const std::string_view name = document_.name_of(element);
    if (name != "use" && name != "svg" && name != "symbol") return;
    contour::Point& viewport = around.style.measures.viewport;
    const Geometry own{element, around.style.measures, document_}, used{use, around.style.measures, document_};
    if (element != document_.root()) around.transform = around.transform * Affine::translation(own.point("x", "y"));
    if (name == "use") return;
    if (element != document_.root()) {
      viewport = {used.across("width").value_or(own.across("width").value_or(viewport.x)),
                  used.down("height").value_or(own.down("height").value_or(viewport.y))};
    }
    if (const auto view = own.view_box()) {
      around.transform = around.transform * own.fit(*view, viewport);
      viewport = view->size();
    }
  }

  /// Gives the surroundings the element's style and transform, and notes what librsvg must be told of it.
  void restyle(Element element, Surroundings& around) {
    const std::vector<Declaration> given = sheet_.declarations_for(element);
    std::vector<Declaration> declarations = given;
    Style& style = around.style;
    style.variables = substitute_variables(declarations, style.variables, element, document_);
    if (element == document_.root()) root_variables_ = style.variables;
    std::set<std::string> unread;
    style = style_from(declarations, style, element, document_,
                       [&](const Declaration& each) { unread.insert(each.property); });
    around.is_shown &= style.own.displayed;
    note_definitions(element, given);
    if (!around.is_shown) return;

    std::vector<Declaration> changes = substitutions(element, given, declarations);
    const Affine transform = own_transform(element, style, unread);
    around.transform = around.transform * transform;
    // librsvg 2.54 also lets the attribute override the property.
    const std::string_view attribute = trimmed(element.attribute("transform").value());
    const bool is_overridden = !attribute.empty() && value_in(declarations, "transform") != attribute;
    if (transform.entries() != style.own.transform.entries() || (is_overridden && !unread.contains("transform"))) {
      const std::string matrix = fmt::format("matrix({})", fmt::join(transform.entries(), ","));
      changes.insert(changes.end(), {{.property = "transform", .value = matrix, .is_attribute = true},
                                     {"transform", matrix},
                                     {"transform-origin", "0 0"},
                                     {"transform-box", "view-box"}});
    }
    const std::string_view name = document_.name_of(element);
    if (name == "text" || name == "tspan") {
      const double size = std::isnan(style.measures.font_size) ? Measures{}.font_size : style.measures.font_size;
      findings_.largest_font = std::fmax(findings_.largest_font, size * around.transform.stretch());
    }
    static const auto stroked = words_of("circle ellipse line path polygon polyline rect text tspan");
    if (!style.pen.scales && style.is_seen(style.stroke) && std::ranges::find(stroked, name) != stroked.end()) {
      undo_scale_of_stroke(element, around, changes);
    }
    if (changes.empty()) return;
    if (changes_.try_emplace(element, changes).first->second != changes) {
      refuse(element, "librsvg cannot vary CSS variables or a non-scaling stroke from one <use> to the next");
    }
  }

  void note_definitions(Element element, const std::vector<Declaration>& declarations) {
    for (const Declaration& each : declarations) {
      if (!each.defines_variable()) continue;
      findings_.defines_variables = true;
      if (element != document_.root()) local_variables_.insert(each.property);
    }
  }

  /// The strongest declaration of each property, where that has used a variable.
  std::vector<Declaration> substitutions(Element element, const std::vector<Declaration>& given,
                                         const std::vector<Declaration>& substituted) {
    std::vector<Declaration> changes;
    std::set<std::string_view> settled;
    for (std::size_t i = given.size(); i-- > 0;) {
      const Declaration& each = substituted[i];
      if (!settled.insert(each.property).second) continue;
      for (const std::string_view name : variables_in(given[i].value, false)) {
        findings_.uses_variables = true;
        if (unsure_variables_.contains(name)) {
          refuse(element, fmt::format("the variable {} depends on a selector that kiln cannot match", in_quotes(name)));
        }
      }
      if (each.defines_variable()) continue;
      const bool is_undefined = mentions(each.value, "var(");
      // Mermaid's font is such a variable, and its text then inherits the same one.
      findings_.lacks_variables |= is_undefined && each.property != "font-family";
      if (is_undefined || each.value != given[i].value) changes.push_back(each);
    }
    return changes;
  }

  /// The element's transform about its origin.
  Affine own_transform(Element element, const Style& style, const std::set<std::string>& unread) {
    const Style::Own& own = style.own;
    const bool is_transformed = own.transform.entries() != Affine{}.entries();
    has_transforms_ |= is_transformed;
    const bool is_unsure = unread.contains("transform-origin") || unread.contains("transform-box");
    const bool is_at_zero =
        !own.origin_in_shape && own.origin.length == contour::Point{} && own.origin.share == contour::Point{};
    if (is_at_zero && !is_unsure) return own.transform;
    if (!is_transformed && !unread.contains("transform") && !gaps_transform_) return own.transform;
    const std::optional<contour::Box> box =
        own.origin_in_shape ? bounds_of(element, style) : contour::Box{{}, style.measures.viewport};
    if (!box || is_unsure || unread.contains("transform") || !is_transformed) {
      refuse(element, "librsvg ignores transform-origin, and kiln cannot work this one out; use a plain transform");
      return own.transform;
    }
    return own.transform_about(*box);
  }

  /// Empty unless it is a shape.
  std::optional<contour::Box> bounds_of(Element element, const Style& style) const try {
    const std::optional<contour::Path> path = Geometry{element, style.measures, document_}.path();
    return path ? std::optional{path->bounds()} : std::nullopt;
  } catch (const Unsupported&) {
    return std::nullopt;
  }

  void undo_scale_of_stroke(Element element, const Surroundings& around, std::vector<Declaration>& changes) {
    // Rounding a size to whole pixels stretches a drawing a little.
    constexpr double most_unevenness = 1.05;
    findings_.has_non_scaling_strokes = true;
    const Affine to_pixels = Affine::scaling(scale_) * around.transform;
    const double scale = std::sqrt(std::abs(to_pixels.determinant()));
    if (!std::isnormal(scale)) return;
    if (!around.is_placed || to_pixels.stretch() > most_unevenness * scale) {
      return refuse(element,
                    "librsvg cannot paint a non-scaling stroke that is stretched unevenly, or is in a marker, "
                    "a mask, a pattern or another file");
    }
    contour::Pen pen = around.style.pen;
    for (double& dash : pen.dashes) dash /= scale;
    changes.push_back({"vector-effect", "none"});
    changes.push_back({"stroke-width", fmt::format("{}", pen.width / scale)});
    if (pen.dashes.empty()) return;
    changes.push_back({"stroke-dasharray", fmt::format("{}", fmt::join(pen.dashes, ","))});
    changes.push_back({"stroke-dashoffset", fmt::format("{}", pen.dash_offset / scale)});
  }

  /// The rules that only librsvg can match get the variables of the root.
  void write_gaps() {
    std::map<Element, std::vector<const StyleSheet::Gap*>> by_style;
    for (const StyleSheet::Gap* gap : gaps_) {
      const auto varies = [&](std::string_view name) {
        return local_variables_.contains(name) || unsure_variables_.contains(name);
      };
      if (std::ranges::any_of(variables_in(gap->text, false), varies) || mentions(gap->text, "non-scaling-stroke") ||
          (has_origin(gap->text) && (has_transforms_ || gaps_transform_))) {
        document_.fail(gap->where, fmt::format("kiln cannot match {}, and librsvg would ignore its variables, "
                                               "transform-origin or vector-effect",
                                               gap->feature));
      }
      if (mentions(gap->text, "var(")) by_style[gap->where].push_back(gap);
    }
    for (const auto& [style, gaps] : by_style) {
      const std::string old = without_comments(text_of_style(style));
      std::string_view rest = old;
      std::string text;
      for (const StyleSheet::Gap* gap : gaps) {
        const std::size_t start = rest.find(gap->text);
        text.append(rest, 0, start).append(with_root_variables(gap->text));
        rest.remove_prefix(start + gap->text.size());
      }
      set_text_of_style(style, text.append(rest));
    }
  }

  std::string with_root_variables(std::string_view css) {
    std::vector<Declaration> pieces;
    for (const std::string_view piece : words_of(css, ";")) pieces.push_back({.value = std::string{piece}});
    substitute_variables(pieces, root_variables_, document_.root(), document_);
    std::string text;
    for (const Declaration& piece : pieces) text += (text.empty() ? "" : ";") + piece.value;
    return text;
  }

  static void write_declarations(Element element, const std::vector<Declaration>& declarations) {
    std::string style = element.attribute("style").value();
    for (const Declaration& each : declarations) {
      if (each.is_attribute) {
        set_attribute(element, each.property.c_str(), each.value);
      } else {
        style += fmt::format("{}{}:{}", style.empty() ? "" : ";", each.property, each.value);
      }
    }
    set_attribute(element, "style", style);
  }

  /// The problem counts only if the element turns out to be in use.
  void refuse(Element element, std::string_view problem) { problems_.emplace(element, problem); }

  Document& document_;
  StyleSheet sheet_;
  Element start_;
  contour::Point scale_;
  /// The rules that librsvg may apply although kiln cannot match them, and the variables that those define.
  std::vector<const StyleSheet::Gap*> gaps_;
  std::set<std::string, std::less<>> unsure_variables_;
  /// Those that any element but the root defines.
  std::set<std::string, std::less<>> local_variables_;
  std::shared_ptr<const Variables> root_variables_;
  bool gaps_transform_ = false, has_transforms_ = false;
  std::map<Element, std::vector<Declaration>> changes_;
  std::map<Element, std::string> problems_;
  StyleFindings findings_;
};

}  // namespace

StyleFindings write_out_new_css(Document& document, Element start, contour::Point scale) {
  return CssWriter{document, start, scale}.write();
}

bool has_new_css(std::string_view css) {
  return mentions(css, "var(") || !variables_in(css, true).empty() || has_origin(css) ||
         mentions(css, "non-scaling-stroke");
}

}  // namespace kiln::svg
