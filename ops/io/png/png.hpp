#pragma once

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

/// The start of the iTXt chunk that holds XMP: its keyword, no compression, no language and no translation.
inline constexpr std::string_view png_xmp_heading{"XML:com.adobe.xmp\0\0\0\0\0", 22};

inline constexpr double inches_per_metre = 1 / 0.0254;

std::unique_ptr<Reader> open_png(const LoadRequest& request);
std::unique_ptr<Writer> create_png(const SaveRequest& request);

}  // namespace kiln::io
