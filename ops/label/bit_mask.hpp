#pragma once

#include <kiln/engine/op.hpp>

namespace kiln::label {

/// The voxels that a mask is to hold. A voxel is zero if all its channels are, or if it is transparent. NaN is not
/// zero.
enum class Voxels : std::uint8_t { not_zero, zero };

/// Adds an image of u32 words at the origin, with one bit for each voxel of a bounded image. Each row starts a new
/// word, from the lowest bit, and the bits past its end are clear.
Wire add_bit_mask(Expansion& node, const Wire& image, Voxels wanted);

}  // namespace kiln::label
