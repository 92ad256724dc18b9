#pragma once

#include <kiln/engine/image_info.hpp>

namespace kiln {

/// Throws an Error that names the difference, unless two volumes can be combined voxel by voxel. They must agree in
/// whatever both state of their spacing and their place in the world, and, for data, aux must cover the input.
/// A picture repeats along z, so one of data need agree only in its steps along x and y, and one in colour not at all.
void require_same_grid(const ImageInfo& input, const ImageInfo& aux);

}  // namespace kiln
