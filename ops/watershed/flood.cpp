#include "ops/watershed/flood.hpp"

#include <cmath>

namespace kiln::watershed {

Flood::Flood(Reading heights, Markers markers, ImageInfo labels, int connectivity)
    : heights_(std::move(heights)),
      markers_(std::move(markers)),
      labels_(std::move(labels)),
      cells_(labels_.bounds, connectivity) {}

AreaLayout Flood::layout() const {
  // Either device keeps three words for each cell, and passes over them a few dozen times.
  constexpr double bytes_per_cell = 3 * sizeof(std::uint32_t);
  constexpr double work_per_neighbour = 40;
  const double cells_per_voxel = static_cast<double>(cells_.count()) / static_cast<double>(cells_.voxels().pixels());
  const auto scratch_bytes = static_cast<std::size_t>(std::ceil(bytes_per_cell * cells_per_voxel));
  return {.inputs = {heights_, markers_.reading},
          .outputs = {labels_},
          .work = work_per_neighbour * static_cast<double>(cells_.offsets().size()),
          .device_scratch_bytes = scratch_bytes,
          .uncut = {true, true, true},
          .host_scratch_bytes = scratch_bytes,
          .integers_as_bits = true};
}

}  // namespace kiln::watershed
