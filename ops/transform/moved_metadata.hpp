#pragma once

// What becomes of an image's spacing, orientation and frame when an op moves its pixels.

#include "formats/volume/affine.hpp"

#include <kiln/engine/error.hpp>
#include <kiln/engine/image_info.hpp>

#include <optional>

namespace kiln::transform {

/// The map that stretches the box `from` onto the box `to`.
io::Affine stretching(const Region& from, const Region& to);

/// The metadata of an image whose pixels an op has moved into `bounds`, such that each keeps its place in the world.
///
/// `to_source` takes a point of the result to the point of `source` that it shows, in coordinates where pixel 0 spans
/// 0 to 1. It is empty for a move that is not affine. What cannot be carried over is dropped, and `warn` is told of a
/// place that is lost. An op that can lose none, because its map is affine and keeps slices apart, need not give it.
Metadata moved_metadata(const ImageInfo& source, const std::optional<io::Affine>& to_source, const Region& bounds,
                        const Warn& warn = {});

/// The metadata without all that says where the pixels lie and how large they are.
Metadata without_place(Metadata metadata);

}  // namespace kiln::transform
