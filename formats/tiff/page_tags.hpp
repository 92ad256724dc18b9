#pragma once

#include "formats/tiff/directory.hpp"
#include "formats/tiff/handle.hpp"

#include <kiln/engine/file_format.hpp>

// The tags that an image is written with.

namespace kiln::io {

int tiff_compression(const Params& save);

/// Whether the compression is CCITT's. Its codes and its readers expect 0 to be white.
bool is_fax(const Params& save);

/// Whether ImageJ's calibration can hold this format's scale and offset.
bool can_be_calibrated(const Format& format, const Params& save);

/// Sets the tags that say how pixels become bytes: those of the samples and of the compression.
void set_coding_tags(TiffHandle& tiff, const ImageInfo& image, const Params& save);

/// Sets the tags that every page has, but for its size and that of its strips or tiles.
void set_page_tags(TiffHandle& tiff, const ImageInfo& image, const SaveRequest& request);

/// ImageJ's or OME's description, or nothing for a plain picture or a document in black and white.
/// `contiguous` is as in `ImageJOptions`.
std::string stack_description(const SaveRequest& request, bool contiguous);

/// The tags that only the first page has, but for EXIF.
TiffFields first_page_fields(const SaveRequest& request, const std::string& stack_description);

}  // namespace kiln::io
