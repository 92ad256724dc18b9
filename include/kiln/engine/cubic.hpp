#pragma once

// The cubic curves with which remaps and transforms read an image between its pixels.

#include <kiln/engine/formula_values.hpp>

#include <array>

namespace kiln {

/// One of Mitchell and Netravali's cubics, by their parameters B and C.
struct Cubic {
  float b, c;

  /// The weights of four pixels in a line, for a place `t` past the second.
  template <class F>
  std::array<F, 4> weights(const F& t) const {
    const auto near = [&](const F& d) { return (1 - b / 3) + d * d * ((2 * b + c - 3) + d * (2 - 1.5f * b - c)); };
    // This takes the distance from the end of the kernel, so that it is exactly 0 there.
    const auto far = [&](const F& d) { return d * d * (d * (b / 6 + c) - c); };
    const F rest = 1 - t;
    return {far(rest), near(t), near(rest), far(t)};
  }
};

inline constexpr Cubic soft_cubic{0.5f, 0.25f}, catmull_rom_cubic{0, 0.5f};

/// `Pixel` is F or Rgba<F>.
template <class Pixel, class F>
Pixel cubic_sum(const std::array<Pixel, 4>& line, const std::array<F, 4>& weights) {
  return (line[0] * weights[0] + line[1] * weights[1]) + (line[2] * weights[2] + line[3] * weights[3]);
}

/// The same for the soft cubic. Beside a highlight its sum would be far below all four pixels, even negative. So the
/// depth allowed falls to nothing as the brightest nears twice white. Within 0 to 1 the limit is never reached.
template <class Pixel, class F>
Pixel soft_cubic_sum(const std::array<Pixel, 4>& line, const std::array<F, 4>& weights) {
  constexpr float depth_at_white = 0.1f;
  const Pixel least = quick_min(quick_min(line[0], line[1]), quick_min(line[2], line[3]));
  const Pixel most = quick_max(quick_max(line[0], line[1]), quick_max(line[2], line[3]));
  return max(cubic_sum(line, weights), least + quick_min(most - 2, 0) * depth_at_white);
}

}  // namespace kiln
