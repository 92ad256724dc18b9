#include "ops/geometry/background.hpp"

#include <fmt/format.h>
#include <kiln/engine/formula.hpp>
#include <kiln/engine/view.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace kiln {
namespace {

using Channels = std::array<float, 4>;

constexpr Region one_pixel{.width = 1, .height = 1};

struct FlatPixel {
  static constexpr int inputs = 0;

  template <class F>
  static Rgba<F> pixel(Rgba<F> value) {
    return value;
  }
};

bool is_transparent(const Colour& colour) { return colour.a <= 0; }

/// Throws Error unless integers of this format can hold the values, once those are rounded.
void require_to_fit(Channels values, const Format& format) {
  if (!is_integer(format.type)) return;
  const Format floats = format.working(Light::data, Alpha::none);
  const auto pixel = [](auto& samples, const Format& of) {
    return Pixels::packed(reinterpret_cast<std::byte*>(samples.data()), one_pixel, of);
  };
  std::array<std::uint32_t, 4> stored{};
  Channels kept{};
  convert(pixel(values, floats), pixel(stored, format));
  convert(pixel(stored, format), pixel(kept, floats));
  for (int c = 0; c < format.colours; ++c) {
    if (std::abs(kept.at(c) - values.at(c)) < std::abs(format.scale)) continue;
    throw Error(fmt::format("color: the data is {}, which cannot hold {}", to_string(format.type), values.at(c)));
  }
}

Channels values_in_data(const ImageInfo& image, const Colour& colour) {
  Channels values{colour.r, colour.g, colour.b, colour.a};
  const auto full_scale = static_cast<float>(full_scale_of(image));
  const bool are_fractions = std::ranges::all_of(values, [](float value) { return value >= 0 && value <= 1; });
  if (are_fractions && full_scale > 1 && !image.metadata.labels) {
    values = samples_of(colour, {.alpha = Alpha::straight, .light = Light::encoded});
    for (float& value : values) value = std::round(value * full_scale);
  }
  require_to_fit(values, image.format);
  return values;
}

}  // namespace

bool can_fill(const Format& format, const Colour& colour) {
  return !format.is_data() || format.colours > 1 || is_transparent(colour) || (colour.is_grey() && colour.a >= 1);
}

Format widened_to_show(Format format, const Colour& colour) {
  if (format.is_data()) return format;
  if (!colour.is_grey() && !is_transparent(colour)) format.colours = 3;
  if (colour.a < 1 && !format.has_alpha()) format.alpha = Alpha::straight;
  return format;
}

Wire add_background_pixel(Expansion& node, const ImageInfo& image, const Colour& colour) {
  const Format& format = image.format;
  Channels values{};
  if (!is_transparent(colour)) {
    values = format.is_data() ? values_in_data(image, colour)
                              : Channels{colour.r, colour.g, colour.b, std::min(colour.a, 1.0f)};
  }
  // A grey that starts as one channel stays exactly grey in any colour space.
  const Format given = format.is_data() ? format.working(Light::data, Alpha::none)
                                        : Format{.colours = colour.is_grey() ? 1 : 3, .alpha = Alpha::straight};
  const Wire pixel = node.add_point(
      formula_of<FlatPixel>(), {.format = given, .constants = {values.begin(), values.end()}, .bounds = one_pixel});
  return node.add_copy(pixel, format, one_pixel);
}

}  // namespace kiln
