#pragma once

// The grids of voxels between which `resample` moves an image. As for `transform::moved_metadata`, a map between two
// grids is in coordinates where voxel 0 spans 0 to 1.

#include "formats/volume/affine.hpp"

#include <kiln/engine/error.hpp>
#include <kiln/engine/image_info.hpp>

#include <span>

namespace kiln::regrid {

/// The voxels of a result, and the map from them to the input.
struct Grid {
  Region bounds;
  Metadata metadata;
  io::Affine to_source;
};

/// The grid of `aux`, which may be the input itself. `motion` moves the input in the world, in the input's unit, and
/// must have an inverse. The metadata is the input's, with the place of `aux`.
Grid grid_of(const ImageInfo& input, const ImageInfo& aux, const io::Affine& motion, const Warn& warn);

/// A grid with voxels of other sizes: one for all axes, or those along x, y and perhaps z. It has the same axes and
/// the same first voxel centre, and ends at or before the last.
Grid with_spacing(const Grid& grid, std::span<const double> sizes);

}  // namespace kiln::regrid
