#pragma once

#include "formats/tiff/directory.hpp"

#include <kiln/engine/image_info.hpp>

// GeoTIFF's tags, and those that GDAL adds. They travel in `Metadata::extra`, and the place that they give the pixels
// in `Metadata::to_map`, which ops update. For a grid of tie points that is the nearest affine map.

namespace kiln::io {

void read_geotiff(const TiffDirectory& page, Metadata& metadata);

/// The tags as they were read if the pixels have not moved, and otherwise tags for their present place.
TiffFields geotiff_fields(const ImageInfo& image, const Warn& warn);

}  // namespace kiln::io
