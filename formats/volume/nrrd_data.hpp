#pragma once

#include "formats/volume/nrrd_header.hpp"

namespace kiln::io {

/// Tells an array that has its axes and type where its samples are and how they are encoded, as the header
/// says: after that header, or in one or many other files.
void locate_nrrd_data(VoxelArray& array, const NrrdHeader& header, const LoadRequest& request);

/// Whether `header` is an NRRD header that has all of `file`, and nothing else, for its data.
bool is_nrrd_data_file(const std::filesystem::path& file, const std::filesystem::path& header);

}  // namespace kiln::io
