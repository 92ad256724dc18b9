#pragma once

#include <kiln/engine/region.hpp>

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

namespace kiln::distance {

/// How the steps along the axes make a distance: as the root of the sum of their squares, as their sum, or as the
/// greatest of them.
enum class Norm : std::uint8_t { euclidean, manhattan, chebyshev };

/// Measures squared distances in whole numbers, so that every device finds the same nearest zero. An offset of dx, dy
/// and dz voxels has the square `weights[0] dx² + weights[1] dy² + weights[2] dz²`.
///
/// The other norms give whole numbers without squaring. Under them, each "square" of the passes is the distance itself,
/// and each weight is 1 or 0.
struct Metric {
  /// An axis whose weight is 0 is not searched.
  std::array<std::int64_t, 3> weights{};
  /// The distance whose square is 1.
  float unit = 1;
  /// How many 32-bit words hold a square: 1 or 2.
  int words = 1;
  Norm norm = Norm::euclidean;

  /// Stands for the square of a voxel that has found no zero yet. It is greater than any real square, and the sum of
  /// the two still fits a signed integer of `words`.
  constexpr std::int64_t unreached() const { return std::int64_t{1} << (32 * words - 2); }
};

/// The metric for an image of these bounds, whose voxels are `steps` apart. It has the smallest weights whose ratios
/// are those of the squared steps, to the precision of a float. Throws Error if its squares would not fit two words.
Metric metric_for(const Region& bounds, const std::array<double, 3>& steps);

/// The float that is nearest to a square's root. kernels/distance.cl has the same function.
inline float rounded_root(std::int64_t square) {
  constexpr int fraction_bits = 23, exponent_bias = 127;
  constexpr std::int64_t hidden_bit = 1 << fraction_bits;
  const float root = std::sqrt(static_cast<float>(square));
  if (square <= 2 * hidden_bit) return root;

  // The square was rounded on its way into a float, so the answer may be a neighbour of `root`. The points halfway to
  // those are `halves` ± 1, times two to the power of `exponent`. Their squares are exact in integers.
  const auto bits = std::bit_cast<std::int32_t>(root);
  const std::int64_t halves = 2 * (hidden_bit + bits % hidden_bit);
  const int exponent = (bits >> fraction_bits) - exponent_bias - fraction_bits - 1;
  const int up = std::max(2 * exponent, 0), down = std::max(-2 * exponent, 0);
  const bool is_low = square << down > (halves + 1) * (halves + 1) << up;
  const bool is_high = square << down < (halves - 1) * (halves - 1) << up;
  return std::bit_cast<float>(bits + (is_low ? 1 : 0) - (is_high ? 1 : 0));
}

}  // namespace kiln::distance
