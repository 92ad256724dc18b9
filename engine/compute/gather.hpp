#pragma once

#include "engine/pixels/converter.hpp"
#include "engine/tiles/tiled_image.hpp"

#include <kiln/engine/wire.hpp>

namespace kiln {

/// A region of an image as floats, converted and extended by the edge rule. It is a view straight into a tile where
/// that will do, and is otherwise put together in scratch memory.
ConstFloats gather(const TiledImage& image, const Region& wanted, Edge edge, const Conversion& conversion, Simd simd,
                   Scratch& scratch);

/// Uninitialised floats whose rows start on cache lines and do not all fall into the same cache sets.
Floats scratch_floats(const Region& region, int channels, Scratch& scratch);

/// Pixels that are stored as floats, as floats.
Floats as_floats(const Pixels& pixels);

}  // namespace kiln
