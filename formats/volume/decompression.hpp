#pragma once

#include <kiln/support/byte_source.hpp>

namespace kiln::io {

enum class Codec : std::uint8_t { bzip2, zlib, zstandard };

/// What `packed` holds, in one stream or several that follow each other. It is decoded only as far as it is read, so
/// memory does not grow with it. A checksum is verified by reading past the end.
std::shared_ptr<ByteSource> open_compressed(Codec codec, std::shared_ptr<ByteSource> packed);

}  // namespace kiln::io
