#pragma once

#include "formats/volume/nifti_header.hpp"

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

/// The header's spacing, unit and orientation as far as it states them, and the header itself for `describe_in`.
Metadata metadata_of(const NiftiHeader& header);

/// Completes a header that has its dimensions: it gets its version and geometry, and whatever else the header of the
/// image's own file said that is still true.
void describe_in(NiftiHeader& header, const SaveRequest& request);

}  // namespace kiln::io
