#pragma once

#include <kiln/engine/error.hpp>

#include <cstdint>
#include <span>
#include <string_view>

namespace kiln::io {

Error truncated_jpeg();
Error damaged_jpeg(std::string_view how);

/// How many of the bytes that follow the last block are worth looking at.
inline constexpr std::size_t most_examined_surplus = 4096;

/// Throws Error if some of the `count` bytes that follow the last block of a scan or an interval look like codes.
///
/// Damage that turns codes into other valid codes shows only in that the blocks run out before the bytes do. Some
/// cameras also leave a few stray bytes there, or fill a buffer with one value.
void check_jpeg_surplus(std::span<const std::byte> examined, std::uint64_t count, bool has_restarts);

}  // namespace kiln::io
