#pragma once

// The blocks that may lie between a NIfTI header and its voxels.

#include "formats/volume/nifti_header.hpp"

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

/// Keeps the extensions and the mark in `metadata`. `file` has been read up to the end of the header at most.
void read_nifti_extensions(Metadata& metadata, const NiftiHeader& header, ByteSource& file, const Warn& warn);

/// The extensions to write: the mark as a comment unless it is empty, and the input's if metadata is kept.
std::string nifti_extensions_for(const SaveRequest& request, const std::string& mark);

}  // namespace kiln::io
