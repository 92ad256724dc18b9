#pragma once

#include "ops/label/bit_mask.hpp"
#include "ops/label/rule.hpp"

namespace kiln::label {

/// Adds steps that find the connected components of some voxels of an image, and paint them into one channel of data.
/// The rule's size is taken from the image. Throws Error if that is unbounded.
Wire add_components(Expansion& node, const Wire& image, Voxels voxels, Rule rule, Painting painting);

}  // namespace kiln::label
