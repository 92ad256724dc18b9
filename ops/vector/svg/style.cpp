#include "ops/vector/svg/style.hpp"

#include "ops/vector/path/syntax.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <algorithm>
#include <numeric>
#include <unordered_map>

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

void set_ink(Ink& ink, Text value) {
  // A gradient or a pattern gives way to the colour that follows it, if there is one.
  if (value.starts_with("url(")) value = trimmed(value.substr(value.find(')') + 1));
  const bool is_current = is_keyword(value, "currentcolor");
  if (!is_current) ink.colour = read_css_colour(value.empty() ? "none" : value);
  ink.is_current = is_current;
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
  style.own.transform_origin = {along(words[0], style.measures.viewport.x), along(words[1], style.measures.viewport.y)};
}

contour::FillRule read_rule(Text value) { return read_keyword<contour::FillRule>(value, {"nonzero", "evenodd"}); }

using Setter = void (*)(Style& style, Text value);

Setter setter_of(Text property) {
  // clang-format off
  static const std::unordered_map<Text, Setter> setters{
      {"clip-path", [](Style& s, Text v) { s.own.clip_path = is_keyword(v, "none") ? "" : v; }},
      {"clip-rule", [](Style& s, Text v) { s.clip_rule = read_rule(v); }},
      {"color", [](Style& s, Text v) { if (!is_keyword(v, "currentcolor")) s.colour = read_css_colour(v); }},
      {"display", [](Style& s, Text v) { s.own.displayed = !is_keyword(v, "none"); }},
      {"fill", [](Style& s, Text v) { set_ink(s.fill, v); }},
      {"fill-opacity", [](Style& s, Text v) { s.fill.opacity = read_opacity(v); }},
      {"fill-rule", [](Style& s, Text v) { s.fill_rule = read_rule(v); }},
      {"opacity", [](Style& s, Text v) { s.own.opacity = read_opacity(v); }},
      {"overflow", [](Style& s, Text v) { s.own.overflows = is_keyword(v, "visible") || is_keyword(v, "auto"); }},
      {"paint-order", [](Style& s, Text v) { s.stroke_first = v.find("stroke") < v.find("fill"); }},
      {"stroke", [](Style& s, Text v) { set_ink(s.stroke, v); }},
      {"stroke-dasharray", set_dashes},
      {"stroke-dashoffset", [](Style& s, Text v) { s.pen.dash_offset = pen_length(s, v); }},
      {"stroke-linecap",
       [](Style& s, Text v) { s.pen.cap = read_keyword<contour::Cap>(v, {"butt", "round", "square"}); }},
      {"stroke-linejoin",
       [](Style& s, Text v) { s.pen.join = read_keyword<contour::Join>(v, {"miter", "round", "bevel"}); }},
      {"stroke-miterlimit", [](Style& s, Text v) { s.pen.miter_limit = not_negative(read_length(v, 0, 0)); }},
      {"stroke-opacity", [](Style& s, Text v) { s.stroke.opacity = read_opacity(v); }},
      {"stroke-width", [](Style& s, Text v) { s.pen.width = not_negative(pen_length(s, v)); }},
      {"transform", [](Style& s, Text v) { s.own.transform = contour::parse_transform(v); }},
      {"transform-origin", set_transform_origin},
      {"vector-effect", [](Style& s, Text v) { s.pen.scales = !is_keyword(v, "non-scaling-stroke"); }},
      {"visibility", [](Style& s, Text v) { s.visible = is_keyword(v, "visible"); }},
  };
  // clang-format on
  const auto found = setters.find(property);
  return found == setters.end() ? nullptr : found->second;
}

/// What the declaration asks for that is not painted, if anything.
Text left_out_by(const Declaration& declaration) {
  const Text property = declaration.property;
  if (declaration.value.starts_with("url(")) {
    if (property == "fill" || property == "stroke") return "gradients and patterns";
    if (property == "mask") return "masks";
    if (property.starts_with("marker")) return "markers";
  }
  if (property == "filter" && declaration.value != "none") return "filters";
  if (property == "mix-blend-mode" && declaration.value != "normal") return "blend modes";
  if (property == "transform-box" && declaration.value != "view-box") return "transform boxes";
  return "";
}

/// Other lengths may be relative to it. Named sizes matter only to text, and are passed over.
void set_font_size(Measures& measures, const std::vector<Declaration>& declarations) {
  const double inherited = measures.font_size;
  for (const Declaration& each : declarations) {
    if (each.property != "font-size" || each.value.find_first_of(".0123456789") != 0) continue;
    try {
      measures.font_size = read_length(each.value, inherited, inherited);
    } catch (const Error&) {
      measures.font_size = inherited;
    }
  }
}

/// Drops each `inherit`, with what it overrides.
void apply_inherit(std::vector<Declaration>& declarations) {
  std::set<std::string> inherited;
  std::for_each(declarations.rbegin(), declarations.rend(), [&](Declaration& each) {
    if (is_keyword(each.value, "inherit")) inherited.insert(each.property);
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

Style style_of(Element element, const Style& parent, const StyleSheet& sheet, Document& document) {
  Style style = parent;
  style.own = {};
  style.pen.scales = true;
  std::vector<Declaration> declarations = sheet.declarations_for(element);
  apply_inherit(declarations);
  set_font_size(style.measures, declarations);
  for (const Declaration& each : declarations) {
    if (const Text missing = left_out_by(each); !missing.empty()) {
      document.warn(element, fmt::format("{} are left out", missing));
    }
    try {
      if (const Setter set = setter_of(each.property)) set(style, each.value);
    } catch (const Error& error) {
      if (each.property == "transform") document.fail(element, error.what());
      document.warn(element, fmt::format("{}={} is ignored: {}", each.property, in_quotes(each.value), error.what()));
    }
  }
  document.count_styling(element, std::max(parent.pen.dashes.size(), style.pen.dashes.size()));
  return style;
}

}  // namespace kiln::svg
