#pragma once

#include <kiln/formats/palette.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace kiln::io {

/// A colour in a space where distance is the error that a viewer sees, on average over a black and a white background.
///
/// Over a background b, a sample c with alpha a shows as a * (c - b) + b. The mean of the squared errors for b = 0 and
/// b = 1 is that of a * (c - 1/2) plus that of a / 2. The first three axes are the former, and the last is the latter.
using ColourPoint = float __attribute__((vector_size(16)));

/// The squares of red, green and blue count as 3 : 4 : 2, since the eye is keenest in green. Those of the three halves
/// of alpha add up to 3/4.
inline constexpr ColourPoint axis_weights{1, 1.155f, 0.816f, 0.866f};
inline constexpr float mid_sample = 127.5f;

/// The four samples run from 0 to 255.
inline ColourPoint point_of(float red, float green, float blue, float alpha) {
  return ColourPoint{red - mid_sample, green - mid_sample, blue - mid_sample, 255} * (axis_weights / 255) * alpha;
}

inline ColourPoint point_of(PaletteColour colour) {
  return point_of(colour.red, colour.green, colour.blue, colour.alpha);
}

/// The reverse, for a point that is not fully transparent.
inline PaletteColour colour_at(ColourPoint point) {
  const ColourPoint unweighted = point / axis_weights;
  const ColourPoint samples = unweighted * (255 / unweighted[3]) + mid_sample;
  const auto byte = [](float value) { return static_cast<std::uint8_t>(std::clamp(std::lround(value), 0L, 255L)); };
  return {byte(samples[0]), byte(samples[1]), byte(samples[2]), byte(unweighted[3])};
}

inline float squared_length(ColourPoint vector) {
  const ColourPoint squares = vector * vector;
  return (squares[0] + squares[2]) + (squares[1] + squares[3]);
}

}  // namespace kiln::io
