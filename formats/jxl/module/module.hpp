#pragma once

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

/// The keys of `Metadata::extra` that mark an image from a lossless file, and hold the luminance of its white in nits.
inline constexpr const char* jxl_lossless_key = "jxl:lossless";
inline constexpr const char* jxl_intensity_key = "jxl:intensity-target";

std::unique_ptr<Reader> open_jxl(const LoadRequest& request);
std::unique_ptr<Writer> create_jxl(const SaveRequest& request);

}  // namespace kiln::io
