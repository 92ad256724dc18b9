#include "ops/derivative/scale.hpp"

#include "ops/volume/units.hpp"
#include "ops/volume/volume_of_data.hpp"

#include <fmt/format.h>

namespace kiln::derivative {

Scale::Scale(const Expansion& node, std::string_view param, double std_dev)
    : dimensions(volume::is_volume_of_data(node.input()) ? 3 : 2), steps(volume::voxel_steps(node, dimensions == 3)) {
  // Far above this, a Gaussian already has only one sample that is not zero.
  constexpr double least_pixels = 0.001;
  constexpr double most_pixels = 256;
  for (std::size_t axis = 0; axis < dimensions; ++axis) {
    const double sigma = sigmas.at(axis) = std_dev / steps.at(axis);
    if (sigma >= least_pixels && sigma <= most_pixels) continue;
    throw Error(fmt::format("{} comes to {:g} pixels along {}, and must be from {} to {}", param, sigma, "xyz"[axis],
                            least_pixels, most_pixels));
  }
}

}  // namespace kiln::derivative
