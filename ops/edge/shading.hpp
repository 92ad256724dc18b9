#pragma once

#include <kiln/engine/formula_values.hpp>

#include <cmath>

// Lights a height field, as in John Schlag's "Fast Embossing Effects on Raster Image Data" (Graphics Gems IV).

namespace kiln::edge {

template <class F>
struct Relief {
  /// The direction to the light, as a unit vector.
  Position<F> light;
  /// The z of a surface's normal, beside the sums of height differences in x and y.
  F flatness;
};

/// The angles are in degrees.
inline Relief<Constant> relief_of(double azimuth, double elevation, double flatness) {
  const double around = radians(azimuth), up = radians(elevation);
  return {{std::cos(around) * std::cos(up), std::sin(around) * std::cos(up), std::sin(up)}, flatness};
}

/// How brightly the light falls on a pixel, if `h(dx, dy)` is the height of the ground at that offset.
template <class F, class Height>
F shade_of(const Relief<F>& relief, const Height& h) {
  const F falling = h(-1, -1) - h(1, 1), rising = h(-1, 1) - h(1, -1);
  const Position<F> normal{(falling + rising) + (h(-1, 0) - h(1, 0)), (rising - falling) + (h(0, 1) - h(0, -1)),
                           relief.flatness};
  const Position<F> products = normal * relief.light;
  return max((products.x + products.y + products.z) / length(normal), 0);
}

}  // namespace kiln::edge
