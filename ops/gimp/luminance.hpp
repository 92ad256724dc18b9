#pragma once

#include <kiln/engine/format.hpp>
#include <kiln/engine/formula.hpp>

namespace kiln::gimp {

/// How much red, green and blue add to luminance in a format's space.
inline Rgba<Constant> luminance_weights(const Format& format) {
  const std::array<float, 9>& to_xyz = format.colour_space().to_xyz;
  return {to_xyz[3], to_xyz[4], to_xyz[5], 0};
}

template <class F>
F weighted_sum(const Rgba<F>& in, const Rgba<F>& weights) {
  return in.r * weights.r + in.g * weights.g + in.b * weights.b;
}

}  // namespace kiln::gimp
