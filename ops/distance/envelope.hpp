#pragma once

#include "ops/distance/metric.hpp"

#include <cstdint>
#include <span>

namespace kiln::distance {

/// The squares that one voxel offers to the others of its line. Under the Euclidean norm they form a parabola.
struct Curve {
  /// Its lowest point.
  std::int64_t square;
  std::int32_t at;
  /// The first voxel for which it is the lowest so far.
  std::int32_t start;
};

/// Replaces each square of a line along `axis` by the least that any voxel of the line offers to it, in linear time.
/// Entries that are unreached offer nothing. `stack` must have room for as many curves as there are squares.
void take_lower_envelope(std::span<std::int64_t> squares, const Metric& metric, std::size_t axis, Curve* stack);

}  // namespace kiln::distance
