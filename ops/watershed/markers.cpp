#include "ops/watershed/markers.hpp"

#include <bit>
#include <cmath>
#include <limits>

namespace kiln::watershed {

std::uint32_t MarkerCoding::label_of(float sample) const {
  if (samples == Samples::bits_of_u32) return std::bit_cast<std::uint32_t>(sample);
  if (samples == Samples::bits_of_i32) return std::max(std::bit_cast<std::int32_t>(sample), 0);
  if (!(sample > 0)) return 0;
  const double largest = std::numeric_limits<std::uint32_t>::max();
  return static_cast<std::uint32_t>(std::min<double>(std::rint(sample * scale), largest));
}

Markers markers_of(Expansion& node, const Wire& image) {
  using Samples = MarkerCoding::Samples;
  const Format& format = image.format();
  const Reading floats{image, format.working(format.light, Alpha::none)};
  if (!format.is_data()) {
    const double white = natural_full_scale({.colours = 1, .light = Light::data, .type = format.type});
    return {floats, {.scale = static_cast<float>(std::max(white, 1.0))}};
  }
  if (const Samples samples = label::label_samples_of(format); samples != Samples::floats) {
    return {{image, format}, {samples}};
  }
  if (format.type != SampleType::f64) return {floats, {}};
  // Integers of 64 bits are loaded as doubles.
  const Format words{.colours = 1, .light = Light::data, .type = SampleType::u32};
  return {{node.add_copy(image, words, image.bounds()), words}, {Samples::bits_of_u32}};
}

}  // namespace kiln::watershed
