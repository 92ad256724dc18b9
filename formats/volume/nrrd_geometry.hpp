#pragma once

#include "formats/volume/nrrd_header.hpp"

namespace kiln::io {

/// Sets the spacing, unit and orientation, as far as the header states them.
void read_nrrd_geometry(Metadata& metadata, const NrrdHeader& header, const std::vector<ArrayAxis>& axes,
                        const Warn& warn);

/// The lines of a header that state them.
std::string nrrd_geometry_fields(const ImageInfo& image);

}  // namespace kiln::io
