#pragma once

#include "formats/png/chunks.hpp"

#include <kiln/engine/image_info.hpp>
#include <kiln/support/byte_source.hpp>

// PNG's chunks of text, which also carry XMP, IPTC, the mark and, in older files, EXIF.

namespace kiln::io {

/// Adds what all the text chunks of a file hold.
void read_png_text(ByteSource& file, const PngContents& contents, Metadata& metadata, const Warn& warn);

struct PngText {
  const char* type;
  std::string contents;
};

/// The chunks for an image's XMP, IPTC and notes, and for its mark if that is not empty.
std::vector<PngText> png_text_chunks(const Metadata& metadata, std::string_view mark);

}  // namespace kiln::io
