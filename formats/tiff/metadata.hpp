#pragma once

#include "formats/tiff/directory.hpp"

#include <kiln/engine/image_info.hpp>

namespace kiln::io {

/// Pixels along x and y for each of whatever the unit is.
std::optional<std::array<double, 2>> tiff_pixels_per_unit(const TiffDirectory& page);

/// A page's orientation, and its resolution or else the shape of its pixels.
Metadata tiff_geometry(const TiffDirectory& page);

/// Adds a page's text, XMP and IPTC.
void read_tiff_notes(const TiffDirectory& page, Metadata& metadata);

/// Whether Photoshop keeps layers beside the page's flattened picture.
bool has_photoshop_layers(const TiffDirectory& page);

/// The note that is to be the image's description; empty if there is none.
std::string description_among(const Metadata& metadata);

/// The fields for text, XMP and IPTC. It warns of text that TIFF has no tag for.
TiffFields tiff_note_fields(const Metadata& metadata, const Warn& warn);

}  // namespace kiln::io
