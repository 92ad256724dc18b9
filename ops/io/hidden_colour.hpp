#pragma once

#include <kiln/engine/file_format.hpp>

namespace kiln::io {

/// Sets the colour of every fully transparent pixel to zero, so that what a mask hid is not in the file. It takes
/// and passes on bands with alpha, in the type that the file has. `metadata` is that of the image.
std::unique_ptr<Writer> erasing_hidden_colour(const Metadata& metadata, std::unique_ptr<Writer> writer);

}  // namespace kiln::io
