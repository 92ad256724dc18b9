#pragma once

#include "ops/blur/axis_filter.hpp"

#include <kiln/engine/simd.hpp>

#include <array>
#include <cstddef>

namespace kiln {

inline constexpr int rows_at_once = 4;
using RowGroup = std::array<float*, rows_at_once>;
using ConstRowGroup = std::array<const float*, rows_at_once>;

/// The inner loops of a separable filter. A sample's value never depends on its place in the row.
///
/// `soon` is a row, as long as the output, that the next loop will need. It is prefetched meanwhile, so that memory and
/// arithmetic overlap; the processor's own prefetching loses its way at each new row.
struct FilterLoops {
  /// out[i] = sum over k of weights[k] * rows[k][i]
  void (*weighted_sum)(const float* const* rows, const float* weights, int taps, float* out, std::size_t count,
                       const float* soon);
  /// The same sums for a group of rows, of which each starts one of `rows` later than the last. They share their loads,
  /// which the second-level cache is too slow to repeat. It takes at least `rows_at_once - 1` taps.
  void (*sliding_sums)(const float* const* rows, const float* weights, int taps, const RowGroup& out, std::size_t count,
                       const ConstRowGroup& soon);
  /// Filters a row of pixels. `in` starts at the first tap of the first output.
  void (*filter_row)(const AxisFilter& filter, const float* in, float* out, Interval outputs, int channels,
                     const float* soon);
};

FilterLoops filter_loops(Simd simd);

/// No filter in a cascade has more.
inline constexpr int most_filter_taps = 2 * largest_blur_radius + 1;

}  // namespace kiln
