#pragma once

#include <ImfHeader.h>
#include <kiln/engine/file_format.hpp>

// What the header of an OpenEXR file says beside the layout of its pixels. A part that names no colour space has that
// of the file's `first` part.

namespace kiln::io {

/// Whether the header says that the channels are no colours.
bool holds_data(const Imf::Header& header, const Imf::Header& first);

/// Gives an image its colour space and its metadata. Throws Error for a space that kiln cannot convert, unless `load`
/// is told whether the samples are data.
void read_exr_attributes(const Imf::Header& header, const Imf::Header& first, const Params& load, ImageInfo& image);

/// A header with an image's windows, colour space and metadata.
Imf::Header exr_header_of(const ImageInfo& image, const Params& save);

}  // namespace kiln::io
