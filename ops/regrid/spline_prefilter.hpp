#pragma once

#include <kiln/engine/op.hpp>

namespace kiln::regrid {

/// Adds the coefficients of the cubic B-spline that passes through every sample of an image, which is taken to be
/// mirrored about its outermost voxels. They reach two voxels past its bounds. Unless `along_z`, slices stay apart.
Wire add_spline_coefficients(Expansion& node, const Reading& image, bool along_z);

}  // namespace kiln::regrid
