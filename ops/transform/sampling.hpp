#pragma once

#include "ops/transform/matrix.hpp"

#include <kiln/engine/interval.hpp>
#include <kiln/engine/region.hpp>
#include <kiln/engine/sampler.hpp>

#include <cstdint>

namespace kiln::transform {

/// The pixels along each axis that one sample of `nearest`, `linear` or `cubic` reads.
constexpr int taps_of(Sampler sampler) { return 1 << static_cast<int>(sampler); }

/// How far the cubic sampler can rise above a range of values, as a share of it. Along each axis its negative weights
/// add up to at most 1/24. It never falls below the least pixel that it reads, which would draw a dark ring.
inline constexpr double cubic_overshoot = (25.0 / 24) * (25.0 / 24) - 1;

/// How many samples along x and y an output pixel averages, given an affine map from output to input.
std::array<int, 2> samples_for(const Matrix& inverse, Sampler sampler);

/// Whether a map from output to input may take a step of one pixel to a longer one.
bool may_reduce(const Matrix& inverse);

Rectangle rectangle_of(const Region& region);

/// The pixels that a rectangle touches, as far as pixels go, in the slices of `like`.
Region pixels_around(const Rectangle& rectangle, const Region& like);

/// The output pixels that are sampled at all. The rest are zero, whatever the edge rule and however far their samples
/// would reach. As in GEGL they are those whose centres fall near the input, and one more at both ends of each row.
struct Coverage {
  /// From output to input.
  Matrix inverse;
  Rectangle near_input;
  double near_z = 0;

  Interval in_row(std::int64_t y, Interval within) const;
};

/// The least w at a pixel's centre that keeps all of the pixel well short of the horizon, where w is 0.
double horizon_margin(const Matrix& inverse);

}  // namespace kiln::transform
