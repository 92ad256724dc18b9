#pragma once

#include <kiln/engine/export.hpp>
#include <kiln/engine/region.hpp>

#include <string_view>

namespace kiln::io {

/// Throws Error if the AV1 data that starts with these bytes claims frames far larger than the picture that they belong
/// to. libaom would allocate them, since libavif limits only the sizes that the container states.
KILN_API void check_frame_size(std::string_view start, const Region& picture);

}  // namespace kiln::io
