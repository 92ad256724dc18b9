#pragma once

#include <cstdint>
#include <span>

namespace kiln::distance {

/// The squares that one voxel offers to the others of its line.
struct Parabola {
  /// Its vertex.
  std::int64_t square;
  std::int32_t at;
  /// The first voxel for which it is the lowest so far.
  std::int32_t start;
};

/// Replaces each `squares[i]` by the least of `squares[j] + weight (i - j)²` over all j, in linear time. Entries that
/// are `unreached` offer nothing. `stack` must have room for as many parabolas as there are squares.
void take_lower_envelope(std::span<std::int64_t> squares, std::int64_t weight, std::int64_t unreached, Parabola* stack);

}  // namespace kiln::distance
