#pragma once

#include "formats/texture/texel_codes.hpp"
#include "formats/texture/texture.hpp"

namespace kiln::io {

/// The nearest that texture files have: sRGB's primaries, and no curve except on 8 bits, where GPUs decode it. Texels
/// that came without a curve stay so.
Format texture_format(const Format& wanted);

/// The shape of the levels, which have such a format or are encoded as blocks. Throws Error when they are not those of
/// a texture, or would replace a compressed one unasked.
TextureShape shape_to_write(const SaveRequest& request, Api api);

/// Writes the header at once, and each band in its place as it comes.
std::unique_ptr<Writer> create_texture(const SaveRequest& request, std::string_view header, const Texel& texel,
                                       std::vector<LevelPlace> places);

}  // namespace kiln::io
