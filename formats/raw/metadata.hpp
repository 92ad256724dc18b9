#pragma once

#include <kiln/engine/image_info.hpp>
#include <kiln/support/byte_source.hpp>

#include <memory>

namespace kiln::io {

/// Adds the EXIF, the resolution, and any text and IPTC of a raw file. LibRaw has only a few of their values.
/// What is damaged is left out, with a warning.
void read_raw_metadata(const std::shared_ptr<ByteSource>& file, Metadata& metadata, const Warn& warn);

}  // namespace kiln::io
