#pragma once

#include <kiln/engine/region.hpp>

#include <cstdint>
#include <vector>

namespace kiln::watershed {

/// Numbers the voxels of an image, and a border of one cell around them. Every voxel then has all its neighbours, and
/// each lies at a fixed offset from its number. There is no border along y or z if the image is one voxel thick there.
class Cells {
public:
  /// Throws Error if the numbers would not fit in 32 bits. Neighbours differ along at most `connectivity` axes.
  Cells(const Region& voxels, int connectivity);

  const Region& voxels() const { return voxels_; }
  /// The voxels with their border.
  const Region& box() const { return box_; }
  std::size_t count() const { return static_cast<std::size_t>(box_.pixels()); }

  /// What to add to a cell's number to reach each neighbour: first those across faces, then edges, then corners.
  const std::vector<std::int32_t>& offsets() const { return offsets_; }

  std::uint32_t cell_at(std::int64_t x, std::int64_t y, std::int64_t z) const {
    return static_cast<std::uint32_t>(((z - box_.z) * box_.height + y - box_.y) * box_.width + x - box_.x);
  }

  /// The opposite, as a region of one voxel.
  Region voxel_of(std::uint32_t cell) const {
    const std::int64_t row = cell / box_.width;
    return {box_.x + cell % box_.width, box_.y + row % box_.height, box_.z + row / box_.height, 1, 1, 1};
  }

private:
  Region voxels_, box_;
  std::vector<std::int32_t> offsets_;
};

}  // namespace kiln::watershed
