#pragma once

#include <kiln/support/byte_source.hpp>

namespace kiln::io {

/// What gzip data holds, in one member or many. Their checksums are verified by reading past their ends.
std::shared_ptr<ByteSource> open_gzip(std::shared_ptr<ByteSource> packed);

bool is_gzip(std::span<const std::byte> start);

/// Up to `count` bytes from the beginning of a gzip stream, of which only the start is given.
std::vector<std::byte> peek_gzip(std::span<const std::byte> start, std::size_t count);

}  // namespace kiln::io
