#pragma once

// The keys and values of a KTX2 file. Those that start with "KTX" belong to the format, and the rest are notes.

#include "formats/texture/texture.hpp"

namespace kiln::io::ktx2 {

/// Gives a texture that has its shape the orientation, swizzle, notes and mark that the keys state. Returns whether
/// the swizzle shows the first channel as grey.
bool read_keys(Texture& texture, std::string_view bytes);

/// The keys and values for a file. `mark` may be empty.
std::string keys_for(const SaveRequest& request, const TextureShape& shape, const std::string& mark);

}  // namespace kiln::io::ktx2
