#pragma once

#include "formats/tiff/directory.hpp"

namespace kiln::io {

/// What the first page of a TIFF holds that kiln would not write again, as "ImageJ's labels and notes"; empty if there
/// is nothing of value.
std::string unkept_tiff_metadata(const TiffDirectory& page, bool is_data);

/// Whether a further page has text or XMP of its own, of which an image holds only the first page's.
bool has_own_notes(const TiffDirectory& page, const TiffDirectory& first);

}  // namespace kiln::io
