#pragma once

#include "formats/volume/nrrd_header.hpp"

namespace kiln::io {

/// Keeps the header's key-value pairs and `content` as text, and also its comments, its `sample units` and the mark.
void read_nrrd_notes(Metadata& metadata, const NrrdHeader& header);

/// The lines of a header that hold them again, without the mark.
std::string nrrd_note_lines(const SaveRequest& request);

}  // namespace kiln::io
