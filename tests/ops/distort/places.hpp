#pragma once

// A picture that shows where a distortion takes each pixel from.

#include "tests/ops/area_model.hpp"
#include "tests/support/catch.hpp"

#include <cmath>
#include <complex>
#include <numbers>

namespace kiln::test {

using Place = std::complex<double>;

inline constexpr double degree = std::numbers::pi / 180;
inline constexpr Region distorted_bounds{-7, 30, 0, 60, 40, 1};

/// Each pixel holds its own place, counted from the corner, in hundredths. A sampler keeps a ramp, so the result of a
/// distortion then shows where each pixel came from.
inline Image places() {
  return make_image(distorted_bounds, {.colours = 2, .light = Light::data}, [](auto x, auto y, auto, int c) {
    return (c == 0 ? x - distorted_bounds.x : y - distorted_bounds.y) / 100.0;
  });
}

/// In pixels. Places within 4 pixels of the edge are left out, since the edge rule bends the ramp there.
inline double misplacement(const Image& result, const std::function<Place(Place)>& source_of) {
  const Region inner = Region{.width = distorted_bounds.width, .height = distorted_bounds.height}.grown(-4, -4);
  std::int64_t compared = 0;
  const double error = difference(result, [&](auto x, auto y, auto z, int c) -> double {
    const Place from =
        source_of({static_cast<double>(x - distorted_bounds.x), static_cast<double>(y - distorted_bounds.y)});
    if (!inner.contains({std::lround(from.real()), std::lround(from.imag()), 0, 1, 1, 1}))
      return sample(result, x, y, z, c);
    ++compared;
    return (c == 0 ? from.real() : from.imag()) / 100;
  });
  REQUIRE(compared > distorted_bounds.pixels() / 4);
  return 100 * error;
}

}  // namespace kiln::test
