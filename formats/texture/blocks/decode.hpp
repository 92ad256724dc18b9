#pragma once

#include "formats/texture/blocks/block_format.hpp"

#include <array>
#include <cstddef>
#include <span>

namespace kiln::io {

/// The red, green, blue and alpha of a block's texels, along the rows from the top left. They run from 0 to 255, or
/// from -127 to 127 if they are signed. BC6H gives the bits of half floats. A channel that the format lacks is 0.
using DecodedBlock = std::array<std::array<int, 4>, 16>;

/// Any bytes are a block; a mode that is reserved gives zeros. Only BC4, BC5 and BC6H can be signed.
///
/// The specification leaves open how the colours between the endpoints of BC1 to BC5 are rounded. Here they are
/// computed from endpoints of 8 bits and rounded down, which gives the same pixels as Pillow and nvdecompress.
DecodedBlock decode_block(BlockFormat format, std::span<const std::byte> block, bool is_signed = false);

}  // namespace kiln::io
