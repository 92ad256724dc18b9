#pragma once

// Analyze 7.5, from which NIfTI-1 took the layout of its header. It is read as SPM and nibabel read it.

#include "formats/volume/nifti_header.hpp"

namespace kiln::io {

/// Whether the bytes start with a header that has no magic, but the size and dimensions of Analyze's.
bool has_analyze_header(std::span<const std::byte> start);

/// The header of the NIfTI pair that means the same.
NiftiHeader decode_analyze_header(std::span<const std::byte> start);

}  // namespace kiln::io
