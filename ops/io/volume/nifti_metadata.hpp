#pragma once

#include "ops/io/volume/nifti_header.hpp"

#include <kiln/engine/image_info.hpp>

namespace kiln::io {

/// The header's spacing, unit and orientation, and what `describe_in` needs to write them again as they were.
Metadata metadata_of(const NiftiHeader& header);

/// Sets the header's version, spacing, units, orientations and description.
void describe_in(NiftiHeader& header, const ImageInfo& image);

}  // namespace kiln::io
