#pragma once

#include <kiln/engine/image_info.hpp>

namespace kiln::io {

/// EXIF's orientation of the stored pixels, from 1 (upright) to 8.
KILN_API int orientation_of(const Metadata& metadata);

/// Whether the stored rows are the upright image's columns.
inline bool is_transposed(const Metadata& metadata) { return orientation_of(metadata) >= 5; }

}  // namespace kiln::io
