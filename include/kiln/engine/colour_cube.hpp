#pragma once

#include <kiln/engine/formula_values.hpp>

#include <type_traits>

namespace kiln {

/// For a formula: looks a colour up in a cube of colours, and keeps its alpha.
///
/// The cube spans 0 to 1 with `side` entries along each axis, and a colour outside it is clamped. Each entry is three
/// floats. Red changes fastest from one entry to the next, and blue slowest. The result is interpolated in the
/// tetrahedron around the colour, so that a grey depends only on greys.
template <class F>
Rgba<F> look_up_in_cube(const Rgba<F>& in, const std::type_identity_t<F>& side, const Table<F>& cube) {
  const F last = side - 1, along_r = 3, along_g = along_r * side, along_b = along_g * side;
  const Rgba<F> place = map_rgb(in, [&](const F& c) { return clamp(c, 0, 1) * last; });
  const Rgba<F> cell = map_rgb(place, [&](const F& c) { return min(floor(c), last - 1); });
  const F r = place.r - cell.r, g = place.g - cell.g, b = place.b - cell.b;
  const F most = max(max(r, g), b), least = min(min(r, g), b), middle = r + g + b - most - least;

  const F first = cell.r * along_r + cell.g * along_g + cell.b * along_b;
  const F fourth = first + (along_r + along_g + along_b);
  const F second = first + where(r >= most, along_r, where(g >= most, along_g, along_b));
  const F third = fourth - where(b <= least, along_b, where(g <= least, along_g, along_r));
  const auto channel = [&](float c) {
    return cube[first + c] * (1 - most) + cube[second + c] * (most - middle) + cube[third + c] * (middle - least) +
           cube[fourth + c] * least;
  };
  return {channel(0), channel(1), channel(2), in.a};
}

}  // namespace kiln
