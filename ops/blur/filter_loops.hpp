#pragma once

#include "ops/blur/axis_filter.hpp"

#include <kiln/engine/simd.hpp>

#include <cstddef>

namespace kiln {

/// The inner loops of a separable filter. A sample's value never depends on its place in the row.
struct FilterLoops {
  /// out[i] = sum over k of weights[k] * rows[k][i]
  void (*weighted_sum)(const float* const* rows, const float* weights, int taps, float* out, std::size_t count);
  /// Filters a row of pixels. `in` starts at the first tap of the first output.
  void (*filter_row)(const AxisFilter& filter, const float* in, float* out, PixelRange outputs, int channels);
};

FilterLoops filter_loops(Simd simd);

/// No filter in a cascade has more.
inline constexpr int most_filter_taps = 2 * largest_blur_radius + 1;

}  // namespace kiln
