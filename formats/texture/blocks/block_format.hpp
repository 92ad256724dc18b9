#pragma once

// The compressed formats of textures, as the Khronos Data Format Specification defines them. Each stores a block of
// 4 by 4 texels in 8 or 16 bytes.

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace kiln::io {

enum class BlockFormat : std::uint8_t { bc1, bc2, bc3, bc4, bc5, bc6h, bc7 };

constexpr std::size_t block_bytes(BlockFormat format) {
  return format == BlockFormat::bc1 || format == BlockFormat::bc4 ? 8 : 16;
}

constexpr std::string_view name_of(BlockFormat format) {
  constexpr std::array<std::string_view, 7> names{"BC1", "BC2", "BC3", "BC4", "BC5", "BC6H", "BC7"};
  return names.at(static_cast<std::size_t>(format));
}

}  // namespace kiln::io
