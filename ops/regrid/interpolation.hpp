#pragma once

#include "ops/regrid/grid.hpp"

#include <kiln/engine/op.hpp>
#include <kiln/engine/sampler.hpp>

namespace kiln::regrid {

/// Adds the values that a bounded image has at the voxels of a grid. They are zero beyond the centres of its outermost
/// voxels, and a warning says if all are. `nearest` keeps the image's format and its samples, and takes the later of
/// two voxels that are equally near. `cubic` is the B-spline that passes through the samples.
Wire add_interpolation(Expansion& node, const Wire& image, const Grid& grid, Sampler sampler);

}  // namespace kiln::regrid
