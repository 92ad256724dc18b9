#pragma once

#include <kiln/engine/interval.hpp>

#include <array>
#include <cstdint>
#include <vector>

// The geometry of a shadow that falls downwards, and `slope` pixels to the right for each row. The slope is from 0
// to 1.
//
// The plane is cut along the shadow into thin strips, the rays. Ray k holds the points with k <= 16 (x - slope y) < k +
// 1, where pixel (i, j) is the square from (i, j - 1/2) to (i + 1, j + 1/2). Each 16 rays form a beam, which is as wide
// as a pixel. In any row, a beam crosses at most three pixels, and a pixel at most three beams.

namespace kiln::shadow {

inline constexpr int rays_of_beam = 16, pixels_of_beam = 3;

/// A number for each ray of a beam.
using Rays = std::array<float, rays_of_beam>;

/// How the beams cross one row, which is the same for all of them. Also the Crossing of kernels/long_shadow.cl.
struct Crossing {
  std::int32_t y;
  /// The first pixel of a job's first beam.
  std::int32_t x;
  /// For each of the three pixels: 1 for the rays that it shades, and the share of its area that lies in each ray.
  std::array<Rays, pixels_of_beam> shades, areas;
};

/// The beams that lead from a part of the input to a part of the output, and the rows of both parts, from the top.
struct Beams {
  /// The input may not reach below the output.
  Beams(double slope, const Region& input, const Region& output);

  std::int64_t count = 0;
  std::vector<Crossing> rows;
};

}  // namespace kiln::shadow
