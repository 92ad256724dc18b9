#pragma once

#include <kiln/engine/export.hpp>

#include <cstddef>
#include <span>
#include <string_view>

namespace kiln::io {

inline std::span<const std::byte> bytes_of(std::string_view text) { return std::as_bytes(std::span{text}); }

inline std::string_view text_of(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

/// Reverses the byte order of each sample of `size` bytes.
KILN_API void swap_bytes(std::span<std::byte> samples, std::size_t size);

}  // namespace kiln::io
