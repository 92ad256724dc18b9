#pragma once

#include "formats/heif/module/mosaic.hpp"

#include <optional>

namespace kiln::io::heif {

/// The smallest of an item's thumbnails whose longer side has at least this many pixels, and that can stand in for its
/// picture: it has the same proportions, orientation, channels, bits and colour space.
std::optional<Picture> thumbnail_of(const Container& file, const Item& item, const Picture& picture,
                                    std::int64_t least_side);

}  // namespace kiln::io::heif
