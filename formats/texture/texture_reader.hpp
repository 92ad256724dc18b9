#pragma once

#include "formats/texture/texture.hpp"

#include <kiln/support/byte_source.hpp>

namespace kiln::io {

using ReadTextureHeader = Texture (*)(ByteSource& file, const LoadRequest& request);

/// Reads the level that the request chooses.
std::unique_ptr<Reader> open_texture(const LoadRequest& request, ReadTextureHeader read_header);

}  // namespace kiln::io
