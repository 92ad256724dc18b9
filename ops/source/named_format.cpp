#include "ops/source/named_format.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <map>

namespace kiln {
namespace {

std::string why_unknown(std::string_view name) {
  // How the names in each family start, the longer of two alike first.
  constexpr std::pair<std::string_view, std::string_view> families[]{
      {"cie", "CIE"},       {"cmyk", "CMYK"},    {"camayaka", "CMYK"}, {"cmy", "CMY"},
      {"y'cbcr", "Y'CbCr"}, {"ycbcr", "Y'CbCr"}, {"hsv", "HSV"},       {"hsl", "HSL"},
      {"hcy", "HCY"},       {"ok", "Oklab"},     {"cairo", "Cairo"}};
  for (const auto& [start, family] : families) {
    if (!canonical_name(name).starts_with(start)) continue;
    return fmt::format("{} is one of GEGL's {} pixel formats, which kiln lacks", in_quotes(name), family);
  }
  return fmt::format("unknown pixel format {}", in_quotes(name));
}

}  // namespace

Format format_named(std::string_view name) {
  static const std::map<std::string, SampleType> types{{"u8", SampleType::u8},     {"u16", SampleType::u16},
                                                       {"u32", SampleType::f32},   {"half", SampleType::f16},
                                                       {"float", SampleType::f32}, {"double", SampleType::f32}};
  static const std::map<std::string, Format> models{
      {"y", {1, Alpha::none}},   {"ya", {1, Alpha::straight}},   {"yaa", {1, Alpha::premultiplied}},
      {"rgb", {3, Alpha::none}}, {"rgba", {3, Alpha::straight}}, {"ragabaa", {3, Alpha::premultiplied}}};

  const std::vector<std::string_view> words = words_of(name);
  std::string model = words.size() == 2 ? canonical_name(words[0]) : "";
  const std::string type = words.size() == 2 ? canonical_name(words[1]) : "";
  const bool encoded = std::erase(model, '\'') + std::erase(model, '~') > 0;
  if (!models.contains(model) || !types.contains(type)) {
    throw Error(fmt::format(R"({}; kiln has grey and RGB, as in "YA float" or "R'G'B' u8")", why_unknown(name)));
  }
  Format format = models.at(model);
  format.light = encoded ? Light::encoded : Light::linear;
  format.type = types.at(type);
  return format;
}

Wire add_source(Expansion& node, const Formula& formula, std::vector<float> constants) {
  const Format format = format_named(node.params().text("format"));
  const Wire source =
      node.add_point(formula, {.format = {.alpha = Alpha::straight}, .constants = std::move(constants)});
  return format == source.format() ? source : node.add_copy(source, format, source.bounds());
}

}  // namespace kiln
