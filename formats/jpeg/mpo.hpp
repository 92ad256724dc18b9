#pragma once

#include "formats/jpeg/decoder.hpp"

#include <kiln/support/byte_source.hpp>

namespace kiln::io {

/// Where each picture of a JPEG file starts, given the header of the first. A Multi-Picture Object (MPO) has several,
/// such as the views of a stereo pair. Previews, gain maps and depth maps do not count as pictures.
std::vector<std::uint64_t> picture_offsets(ByteSource& file, const JpegDecoder& first);

}  // namespace kiln::io
