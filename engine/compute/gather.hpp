#pragma once

#include "engine/pixels/converter.hpp"
#include "engine/tiles/tiled_image.hpp"

#include <kiln/engine/wire.hpp>

namespace kiln {

/// A region of an image as floats, converted and extended by the edge rule. If one tile already has those floats, it is
/// a view of that tile. Otherwise it is assembled in scratch memory.
ConstFloats gather(const TiledImage& image, const Region& wanted, Edge edge, const Conversion& conversion, Simd simd,
                   Scratch& scratch);

/// Uninitialised floats whose rows start on cache lines and do not all fall into the same cache sets.
Floats scratch_floats(const Region& region, int channels, Scratch& scratch);

/// Views pixels whose samples are `f32` as Floats, without copying them.
Floats as_floats(const Pixels& pixels);

}  // namespace kiln
