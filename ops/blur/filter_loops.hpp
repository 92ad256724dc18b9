#pragma once

#include "ops/blur/axis_filter.hpp"
#include "ops/blur/prefetcher.hpp"

#include <kiln/engine/simd.hpp>

#include <array>
#include <cstddef>

namespace kiln {

inline constexpr int rows_at_once = 4;
using RowGroup = std::array<float*, rows_at_once>;

/// The inner loops of a separable filter. A sample's value never depends on its place in the row.
struct FilterLoops {
  /// out[i] = sum over k of weights[k] * rows[k][i]
  void (*weighted_sum)(const float* const* rows, const float* weights, int taps, float* out, std::size_t count,
                       Prefetcher& prefetcher);
  /// The same sums for a group of rows, of which each starts one of `rows` later than the last. They share their loads,
  /// which the second-level cache is too slow to repeat. It takes at least `rows_at_once - 1` taps.
  void (*sliding_sums)(const float* const* rows, const float* weights, int taps, const RowGroup& out, std::size_t count,
                       Prefetcher& prefetcher);
  /// Filters a row of pixels. `in` starts at the first tap of the first output.
  void (*filter_row)(const AxisFilter& filter, const float* in, float* out, Interval outputs, int channels,
                     Prefetcher& prefetcher);
};

FilterLoops filter_loops(Simd simd);

/// No filter in a cascade has more.
inline constexpr int most_filter_taps = 2 * largest_blur_radius + 1;

/// The input rows of a group of outputs.
using TapRows = std::array<const float*, most_filter_taps + rows_at_once - 1>;

/// How many of the remaining rows to make at once. Only a plain blur has the same weights for neighbouring outputs, one
/// input apart.
inline int outputs_at_once(const AxisFilter& filter, std::int64_t remaining) {
  return !filter.resamples() && !filter.is_identity() && remaining >= rows_at_once ? rows_at_once : 1;
}

}  // namespace kiln
