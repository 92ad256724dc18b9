#pragma once

// The compressed formats of textures, as the Khronos Data Format Specification defines them. Each stores a block of
// 4 by 4 texels in 8 or 16 bytes.

#include <cstddef>
#include <cstdint>

namespace kiln::io {

enum class BlockFormat : std::uint8_t { bc1, bc2, bc3, bc4, bc5, bc6h, bc7 };

constexpr std::size_t block_bytes(BlockFormat format) {
  return format == BlockFormat::bc1 || format == BlockFormat::bc4 ? 8 : 16;
}

}  // namespace kiln::io
