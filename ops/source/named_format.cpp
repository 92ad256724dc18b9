#include "ops/source/named_format.hpp"

#include "ops/colour/components.hpp"

#include <fmt/format.h>
#include <kiln/support/words.hpp>

#include <map>

namespace kiln {
namespace {

using colour::Model;

struct NamedFormat {
  /// How the samples are laid out. The components of a model lie where linear red, green and blue would.
  Format storage;
  /// It is empty for grey and RGB.
  std::optional<Model> model{};
};

std::string why_unknown(std::string_view name) {
  // How the names in each family start, the longer of two alike first.
  constexpr std::pair<std::string_view, std::string_view> families[]{
      {"cie-xyz", "CIE XYZ"}, {"cie-xyy", "CIE xyY"}, {"cmyk", "CMYK"}, {"camayaka", "CMYK"}, {"cmy", "CMY"},
      {"y'cbcr", "Y'CbCr"},   {"ycbcr", "Y'CbCr"},    {"hcy", "HCY"},   {"ok", "Oklab"},      {"cairo", "Cairo"}};
  for (const auto& [start, family] : families) {
    if (!canonical_name(name).starts_with(start)) continue;
    return fmt::format("{} is one of GEGL's {} pixel formats, which kiln lacks", in_quotes(name), family);
  }
  return fmt::format("unknown pixel format {}", in_quotes(name));
}

NamedFormat format_named(std::string_view name) {
  static const std::map<std::string, SampleType> types{{"u8", SampleType::u8},     {"u16", SampleType::u16},
                                                       {"u32", SampleType::f32},   {"half", SampleType::f16},
                                                       {"float", SampleType::f32}, {"double", SampleType::f32}};
  static const std::map<std::string, NamedFormat> layouts{{"y", {{1, Alpha::none}}},
                                                          {"ya", {{1, Alpha::straight}}},
                                                          {"yaa", {{1, Alpha::premultiplied}}},
                                                          {"rgb", {{3, Alpha::none}}},
                                                          {"rgba", {{3, Alpha::straight}}},
                                                          {"ragabaa", {{3, Alpha::premultiplied}}},
                                                          {"hsv", {{3, Alpha::none}, Model::hsv}},
                                                          {"hsva", {{3, Alpha::straight}, Model::hsv}},
                                                          {"hsl", {{3, Alpha::none}, Model::hsl}},
                                                          {"hsla", {{3, Alpha::straight}, Model::hsl}},
                                                          {"cie-l", {{1, Alpha::none}, Model::lab}},
                                                          {"cie-l-alpha", {{1, Alpha::straight}, Model::lab}},
                                                          {"cie-lab", {{3, Alpha::none}, Model::lab}},
                                                          {"cie-lab-alpha", {{3, Alpha::straight}, Model::lab}},
                                                          {"cie-lch(ab)", {{3, Alpha::none}, Model::lch}},
                                                          {"cie-lch(ab)-alpha", {{3, Alpha::straight}, Model::lch}},
                                                          {"cie-yuv", {{3, Alpha::none}, Model::yuv}},
                                                          {"cie-yuv-alpha", {{3, Alpha::straight}, Model::yuv}}};

  std::vector<std::string_view> words = words_of(name);
  const std::string type = words.empty() ? "" : canonical_name(words.back());
  if (!words.empty()) words.pop_back();
  std::string layout = canonical_name(fmt::format("{}", fmt::join(words, " ")));
  const bool encoded = std::erase(layout, '\'') + std::erase(layout, '~') > 0;
  if (!layouts.contains(layout) || !types.contains(type) || (encoded && layouts.at(layout).model)) {
    throw Error(fmt::format(R"({}; kiln has grey, RGB, HSV, HSL, and CIE's L, Lab, LCH(ab) and Yuv, as in )"
                            R"("YA float", "R'G'B' u8" or "CIE Lab alpha float")",
                            why_unknown(name)));
  }
  NamedFormat format = layouts.at(layout);
  format.storage.light = encoded ? Light::encoded : Light::linear;
  format.storage.type = types.at(type);
  if (format.model && format.model != Model::lab && is_integer(format.storage.type)) {
    throw Error(fmt::format("there is no pixel format {}: that model needs floats", in_quotes(name)));
  }
  return format;
}

Format as_floats(const Format& format) { return format.working(format.light, format.alpha); }

Wire stored_as(Expansion& node, const Wire& image, const Format& format) {
  return node.add_copy(image, format, image.bounds());
}

/// Lab's integers span a lightness from 0 to 100, and an a and a b from -128 to 127.
constexpr float lightness_span = 100, opponent_span = 255, least_opponent = -128;

/// The samples that a picture has in a format, as an image in its `storage`.
Wire samples_in(Expansion& node, const Wire& picture, const NamedFormat& format) {
  require_colour(picture);
  if (!format.model) return stored_as(node, picture, format.storage);
  Rgba<Constant> scale{1, 1, 1, 1}, offset{};
  if (is_integer(format.storage.type)) {
    scale = {1 / lightness_span, 1 / opponent_span, 1 / opponent_span, 1};
    offset = {0, -least_opponent / opponent_span, -least_opponent / opponent_span, 0};
  }
  // HSV and HSL depend on the primaries, which are sRGB's in every named format.
  const Wire linear = stored_as(node, picture, {.colours = picture.format().colours, .alpha = format.storage.alpha});
  const Reading components = colour::add_components(node, linear, *format.model);
  return stored_as(node, colour::add_rescaled(node, components, as_floats(format.storage), scale, offset),
                   format.storage);
}

/// The picture that such samples stand for.
Wire picture_of(Expansion& node, const Wire& samples, const NamedFormat& format) {
  if (!format.model) return samples;
  Rgba<Constant> scale{1, 1, 1, 1}, offset{};
  if (is_integer(format.storage.type)) {
    scale = {lightness_span, opponent_span, opponent_span, 1};
    offset = {0, least_opponent, least_opponent, 0};
  }
  // A lightness by itself is a grey.
  if (format.storage.colours == 1) scale.g = scale.b = offset.g = offset.b = 0;
  const Wire components =
      colour::add_rescaled(node, {samples, as_floats(format.storage)}, colour::components_format(), scale, offset);
  return colour::add_picture(node, components, *format.model, format.storage);
}

}  // namespace

Wire add_conversion(Expansion& node, const Wire& picture, std::string_view name) {
  const NamedFormat format = format_named(name);
  return picture_of(node, samples_in(node, picture, format), format);
}

Wire add_cast(Expansion& node, const Wire& picture, std::string_view from, std::string_view to) {
  const NamedFormat given = format_named(from), wanted = format_named(to);
  if (given.storage.channels() != wanted.storage.channels() || given.storage.type != wanted.storage.type) {
    throw Error(fmt::format("{} cannot be cast to {}: both formats must have as many channels, of the same type",
                            in_quotes(from), in_quotes(to)));
  }
  const Reading samples{samples_in(node, picture, given), as_floats(given.storage)};
  const Wire relabelled = colour::add_rescaled(node, samples, as_floats(wanted.storage), {1, 1, 1, 1});
  return picture_of(node, stored_as(node, relabelled, wanted.storage), wanted);
}

Wire add_source(Expansion& node, const Formula& formula, std::vector<float> constants) {
  const NamedFormat format = format_named(node.params().text("format"));
  Wire source = node.add_point(formula, {.format = {.alpha = Alpha::straight}, .constants = std::move(constants)});
  if (!format.model && format.storage == source.format()) return source;
  return picture_of(node, samples_in(node, source, format), format);
}

}  // namespace kiln
