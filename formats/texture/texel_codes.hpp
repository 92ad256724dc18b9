#pragma once

// The numbers by which Vulkan, which KTX2 uses, and DXGI, which DDS uses, know their pixel formats.

#include "formats/texture/texel.hpp"

#include <optional>

namespace kiln::io {

enum class Api : std::uint8_t { vulkan, dxgi };

/// Nothing for a format that is unknown, or compressed in a way that kiln does not decode.
std::optional<Texel> texel_of(Api api, std::uint32_t code);

/// 0 if there is no such format.
std::uint32_t code_of(Api api, const Texel& texel);

}  // namespace kiln::io
