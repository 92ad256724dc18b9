#pragma once

#include <kiln/engine/file_format.hpp>

#include <optional>

namespace kiln::io {

/// The `FileFormat::encode` of textures: the blocks that `compression` asks for, or those that an untouched file has.
/// `stored_format` is that of the kind of file.
std::optional<EncodedImage> encode_texture(Expansion& node, const EncodeRequest& request,
                                           Format (*stored_format)(const Format& wanted, const Params& save));

}  // namespace kiln::io
