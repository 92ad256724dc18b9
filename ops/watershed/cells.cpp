#include "ops/watershed/cells.hpp"

#include <fmt/format.h>
#include <kiln/engine/error.hpp>

#include <cstdlib>

namespace kiln::watershed {

Cells::Cells(const Region& voxels, int connectivity) : voxels_(voxels) {
  // It leaves room below 2^32 for a kernel to count past the last cell.
  constexpr double most_cells = 4e9;
  const int border_y = voxels.height > 1 ? 1 : 0, border_z = voxels.depth > 1 ? 1 : 0;
  box_ = voxels.grown(1, border_y, border_z);
  if (static_cast<double>(box_.width * box_.height) * static_cast<double>(box_.depth) > most_cells) {
    throw Error(fmt::format("the input is {}, and the limit is 4 billion voxels; `crop` it", to_string(voxels)));
  }
  for (int axes = 1; axes <= connectivity; ++axes) {
    for (int z = -border_z; z <= border_z; ++z) {
      for (int y = -border_y; y <= border_y; ++y) {
        for (int x = -1; x <= 1; ++x) {
          if (std::abs(x) + std::abs(y) + std::abs(z) != axes) continue;
          offsets_.push_back(static_cast<std::int32_t>((z * box_.height + y) * box_.width + x));
        }
      }
    }
  }
}

}  // namespace kiln::watershed
