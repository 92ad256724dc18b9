#pragma once

#include "formats/png/decoder.hpp"

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

/// The space that a PNG file declares, by the first of these that it has: the cICP chunk, whose contents are given, a
/// profile, the sRGB chunk, or gamma and chromaticities. Null when it has none of them.
/// Throws Error for code points that kiln cannot convert, unless `load` is told whether the samples are data.
std::shared_ptr<const ColourSpace> declared_png_space(const PngDecoder& file, std::string_view code_points, int colours,
                                                      const LoadRequest& request);

}  // namespace kiln::io
