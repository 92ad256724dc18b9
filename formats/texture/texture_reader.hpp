#pragma once

#include "formats/texture/texture.hpp"

namespace kiln::io {

using ReadTextureHeader = Texture (*)(const File& file, const LoadRequest& request);

/// Reads the level that the request chooses.
std::unique_ptr<Reader> open_texture(const LoadRequest& request, ReadTextureHeader read_header);

}  // namespace kiln::io
