#pragma once

#include "formats/jpeg/decoder.hpp"

// What a JPEG file says beside its pixels.

namespace kiln::io {

Metadata jpeg_metadata(const JpegDecoder& jpeg);

/// Empty if there is none.
std::vector<std::byte> jpeg_profile(JpegDecoder& jpeg);

/// Puts the resolution, or the pixels' shape, in the JFIF header. It comes before compression starts.
void set_jpeg_density(jpeg_compress_struct& jpeg, const Metadata& metadata);

/// Writes the metadata, the profile and the mark. It comes before the first row.
void write_jpeg_markers(jpeg_compress_struct& jpeg, const ImageInfo& image, const Warn& warn);

}  // namespace kiln::io
