#include "ops/vector/svg/style.hpp"

#include "ops/vector/path/syntax.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <limits>
#include <numeric>
#include <set>
#include <unordered_map>
#include <utility>

namespace kiln::svg {
namespace {

using Text = std::string_view;

bool is_keyword(Text value, Text keyword) { return value.size() == keyword.size() && canonical_name(value) == keyword; }

/// The enumerator at the place that the value has among the keywords.
template <class Enum>
Enum read_keyword(Text value, const std::vector<Text>& keywords) {
  const auto found = std::find(keywords.begin(), keywords.end(), canonical_name(value));
  if (found == keywords.end()) throw Error("expected " + alternatives(keywords));
  return static_cast<Enum>(found - keywords.begin());
}

double pen_length(const Style& style, Text value) {
  return read_length(value, style.measures.diagonal(), style.measures.font_size);
}

double not_negative(double length) {
  if (length < 0) throw Error("it cannot be negative");
  return length;
}

void set_colour(Ink& ink, Text value) {
  ink.is_current = is_keyword(value, "currentcolor");
  if (!ink.is_current) ink.colour = read_css_colour(value);
}

/// The element that the `url()` at the start of a value refers to. As in a browser, it is no fault if there is none.
Element read_reference(Text value, const Document& document) {
  const Text address = value.substr(std::min(value.find_first_not_of(" \t\r\n\"'", 4), value.size()));
  const bool is_plain = value.starts_with("url(") && value.find(')') != Text::npos && address.starts_with('#');
  if (!is_plain || value.find('\\') != Text::npos) throw Error("expected url(#id)");
  return document.find(value);
}

void set_ink(Ink& ink, Text value, const Document& document) {
  ink.server = {};
  if (value.starts_with("url(")) {
    ink.server = read_reference(value, document);
    value = trimmed(value.substr(value.find(')') + 1));
  }
  set_colour(ink, value.empty() || is_keyword(value, "none") ? "transparent" : value);
}

void set_clip_path(Style& style, Text value, const Document& document) {
  style.own.clip_path = {};
  if (is_keyword(value, "none")) return;
  if (!value.ends_with(')')) throw Error("expected url(#id) alone");
  style.own.clip_path = read_reference(value, document);
}

void set_paint_order(Style& style, Text value) {
  for (const Text word : words_of(value)) {
    if (word != "normal" && word != "fill" && word != "stroke" && word != "markers") throw Error("it is unknown");
  }
  style.stroke_first = value.find("stroke") < value.find("fill");
}

void set_miter_limit(Style& style, Text value) {
  style.pen.miter_limit = read_number(value).value_or(0);
  if (style.pen.miter_limit < 1) throw Error("expected a number of at least 1");
}

void set_dashes(Style& style, Text value) {
  std::vector<double> dashes;
  if (!is_keyword(value, "none")) {
    for (const Text word : words_of(value, " \t\r\n,")) dashes.push_back(not_negative(pen_length(style, word)));
  }
  if (const auto once = dashes; once.size() % 2 == 1) dashes.insert(dashes.end(), once.begin(), once.end());
  if (!std::isnormal(std::accumulate(dashes.begin(), dashes.end(), 0.0))) dashes.clear();
  style.pen.dashes = std::move(dashes);
}

void set_transform_origin(Style& style, Text value) {
  std::vector<Text> words = words_of(value);
  words.resize(2, "center");
  if (words[0] == "top" || words[0] == "bottom" || words[1] == "left" || words[1] == "right")
    std::swap(words[0], words[1]);
  const auto along = [&](Text word, double whole) {
    if (word == "left" || word == "top") return 0.0;
    if (word == "right" || word == "bottom") return whole;
    return word == "center" ? whole / 2 : read_length(word, whole, style.measures.font_size);
  };
  const contour::Point length{along(words[0], 0), along(words[1], 0)};
  style.own.origin = {length, contour::Point{along(words[0], 1), along(words[1], 1)} - length};
}

contour::FillRule read_rule(Text value) { return read_keyword<contour::FillRule>(value, {"nonzero", "evenodd"}); }

bool is_one_of(Text value, const std::vector<Text>& yes, const std::vector<Text>& no) {
  if (std::ranges::any_of(yes, [&](Text keyword) { return is_keyword(value, keyword); })) return true;
  read_keyword<int>(value, no);
  return false;
}

using Setter = void (*)(Style& style, Text value, const Document& document);

/// Each throws Error for a value that it cannot read or paint.
Setter setter_of(Text property) {
  using D = const Document&;
  constexpr Setter only_none = [](Style&, Text v, D) { read_keyword<int>(v, {"none"}); };
  // clang-format off
  static const std::unordered_map<Text, Setter> setters{
      {"clip", [](Style&, Text v, D) { read_keyword<int>(v, {"auto"}); }},
      {"clip-path", set_clip_path},
      {"clip-rule", [](Style& s, Text v, D) { s.clip_rule = read_rule(v); }},
      {"color", [](Style& s, Text v, D) { if (!is_keyword(v, "currentcolor")) s.colour = read_css_colour(v); }},
      {"color-interpolation", [](Style&, Text v, D) { read_keyword<int>(v, {"auto", "srgb"}); }},
      {"display", [](Style& s, Text v, D) { s.own.displayed = is_one_of(v, {"inline", "block", "inline-block"}, {"none"}); }},
      {"fill", [](Style& s, Text v, D d) { set_ink(s.fill, v, d); }},
      {"fill-opacity", [](Style& s, Text v, D) { s.fill.opacity = read_opacity(v); }},
      {"fill-rule", [](Style& s, Text v, D) { s.fill_rule = read_rule(v); }},
      {"filter", only_none},
      {"marker", only_none},
      {"marker-end", only_none},
      {"marker-mid", only_none},
      {"marker-start", only_none},
      {"mask", only_none},
      {"mix-blend-mode", [](Style&, Text v, D) { read_keyword<int>(v, {"normal"}); }},
      {"opacity", [](Style& s, Text v, D) { s.own.opacity = read_opacity(v); }},
      {"overflow", [](Style& s, Text v, D) { s.own.overflows = is_one_of(v, {"visible", "auto"}, {"hidden", "scroll"}); }},
      {"paint-order", [](Style& s, Text v, D) { set_paint_order(s, v); }},
      {"shape-rendering", [](Style&, Text v, D) { read_keyword<int>(v, {"auto", "geometricprecision"}); }},
      {"stop-color", [](Style& s, Text v, D) { set_colour(s.own.stop, v); }},
      {"stop-opacity", [](Style& s, Text v, D) { s.own.stop.opacity = read_opacity(v); }},
      {"stroke", [](Style& s, Text v, D d) { set_ink(s.stroke, v, d); }},
      {"stroke-dasharray", [](Style& s, Text v, D) { set_dashes(s, v); }},
      {"stroke-dashoffset", [](Style& s, Text v, D) { s.pen.dash_offset = pen_length(s, v); }},
      {"stroke-linecap",
       [](Style& s, Text v, D) { s.pen.cap = read_keyword<contour::Cap>(v, {"butt", "round", "square"}); }},
      {"stroke-linejoin",
       [](Style& s, Text v, D) { s.pen.join = read_keyword<contour::Join>(v, {"miter", "round", "bevel"}); }},
      {"stroke-miterlimit", [](Style& s, Text v, D) { set_miter_limit(s, v); }},
      {"stroke-opacity", [](Style& s, Text v, D) { s.stroke.opacity = read_opacity(v); }},
      {"stroke-width", [](Style& s, Text v, D) { s.pen.width = not_negative(pen_length(s, v)); }},
      {"transform", [](Style& s, Text v, D) { s.own.transform = contour::parse_transform(v); }},
      {"transform-box", [](Style& s, Text v, D) { s.own.origin_in_shape = is_one_of(v, {"fill-box"}, {"view-box"}); }},
      {"transform-origin", [](Style& s, Text v, D) { set_transform_origin(s, v); }},
      {"vector-effect", [](Style& s, Text v, D) { s.pen.scales = is_one_of(v, {"none"}, {"non-scaling-stroke"}); }},
      {"visibility", [](Style& s, Text v, D) { s.visible = is_one_of(v, {"visible"}, {"hidden", "collapse"}); }},
  };
  // clang-format on
  const auto found = setters.find(property);
  return found == setters.end() ? nullptr : found->second;
}

/// Whether a property of CSS changes nothing in a drawing that has no text, images, filters or blend modes. Editors
/// write many such, and a drawing that was cut from a web page has more.
bool is_idle(Text property) {
  static const auto families = words_of(
      "-inkscape- -moz- -ms- -webkit- background flood- font glyph-orientation inkscape- shape- solid- text- "
      "transition");
  static const auto others = words_of(
      "alignment-baseline baseline-shift block-progression color-interpolation-filters color-profile color-rendering "
      "color-scheme cursor direction dominant-baseline enable-background image-rendering inline-size isolation kerning "
      "letter-spacing lighting-color line-height mask-type pointer-events unicode-bidi user-select vertical-align "
      "white-space word-spacing writing-mode");
  return std::ranges::find(others, property) != others.end() ||
         std::ranges::any_of(families, [&](Text family) { return property.starts_with(family); });
}

/// Unlike the attribute, the property `transform` is void without units.
bool lacks_units(const Declaration& each) {
  if (each.is_attribute || each.property != "transform") return false;
  const auto has = [&](Text part) { return each.value.find(part) != Text::npos; };
  return (has("translate") && !has("px")) ||
         ((has("rotate") || has("skew")) && !has("deg") && !has("rad") && !has("turn"));
}

/// Returns false if the declaration may ask for something that is not painted.
bool apply(const Declaration& each, Style& style, bool is_root, const Document& document) try {
  if (lacks_units(each)) return false;
  const Setter set = setter_of(each.property);
  if (set != nullptr) set(style, each.value, document);
  if (set != nullptr || each.is_attribute || each.defines_variable()) return true;
  // The size in which a web page shows the drawing is no part of it.
  return is_idle(each.property) || (is_root && (each.property == "width" || each.property == "height"));
} catch (const Error&) {
  return false;
}

/// Other lengths may be relative to it. A size that is not a length is unknown, which matters only if one is.
void set_font_size(Measures& measures, const std::vector<Declaration>& declarations) {
  const double inherited = measures.font_size;
  for (const Declaration& each : declarations) {
    if (each.property != "font-size" && each.property != "font") continue;
    measures.font_size = std::numeric_limits<double>::quiet_NaN();
    if (each.property == "font" || each.value.find_first_of(".0123456789") != 0) continue;
    try {
      measures.font_size = read_length(each.value, inherited, inherited);
    } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it stays unknown.
    }
  }
}

/// Drops each `inherit` of a property that is inherited anyway, with what it overrides. Empty values go too.
void apply_inherit(std::vector<Declaration>& declarations) {
  static const auto not_inherited =
      words_of("clip-path opacity overflow stop-color stop-opacity transform transform-origin vector-effect");
  std::set<std::string> inherited;
  std::for_each(declarations.rbegin(), declarations.rend(), [&](Declaration& each) {
    if (is_keyword(each.value, "inherit") && std::ranges::find(not_inherited, each.property) == not_inherited.end()) {
      inherited.insert(each.property);
    }
    if (inherited.contains(each.property)) each.value.clear();
  });
  std::erase_if(declarations, [](const Declaration& each) { return each.value.empty(); });
}

}  // namespace

Colour Style::colour_of(const Ink& ink) const {
  Colour result = ink.is_current ? colour : ink.colour;
  result.a *= ink.opacity;
  return result;
}

contour::Affine Style::Own::transform_about(const contour::Box& box) const {
  using contour::Affine;
  if (box.empty()) return transform;
  const contour::Point centre = box.low + origin.length + Affine::scaling(box.size())(origin.share);
  return Affine::translation(centre) * transform * Affine::translation(centre * -1);
}

Style style_from(std::vector<Declaration> declarations, const Style& parent, Element element, Document& document,
                 const std::function<void(const Declaration&)>& pass_over) {
  Style style = parent;
  style.own = {};
  style.pen.scales = true;
  apply_inherit(declarations);
  set_font_size(style.measures, declarations);
  for (const Declaration& each : declarations) {
    if (!apply(each, style, element == document.root(), document)) pass_over(each);
  }
  document.count_styling(element, std::max(parent.pen.dashes.size(), style.pen.dashes.size()));
  return style;
}

Style style_of(Element element, const Style& parent, const StyleSheet& sheet, Document& document) {
  std::vector<Declaration> declarations = sheet.declarations_for(element);
  auto variables = substitute_variables(declarations, parent.variables, element, document);
  Style style = style_from(std::move(declarations), parent, element, document, [&](const Declaration& each) {
    document.give_up(element, in_quotes(each.property.empty() ? each.value : each.property + ": " + each.value));
  });
  style.variables = std::move(variables);
  return style;
}

}  // namespace kiln::svg
