#pragma once

#include "engine/pixels/converter.hpp"
#include "engine/tiles/tiled_image.hpp"

#include <kiln/engine/wire.hpp>

namespace kiln {

/// A region of an image as floats, converted and extended by the edge rule. If one tile already has those floats, it is
/// a view of that tile. Otherwise it is assembled in scratch memory.
ConstFloats gather(const TiledImage& image, const Region& wanted, Edge edge, const Conversion& conversion, Simd simd,
                   Scratch& scratch);

/// The same for a large region, which all threads help to assemble.
ConstFloats gather_on_all_threads(const TiledImage& image, const Region& wanted, Edge edge,
                                  const Conversion& conversion, Simd simd, Scratch& scratch);

/// The same floats, for a region that lies inside theirs.
template <class Float>
BasicFloats<Float> part_of(const BasicFloats<Float>& all, const Region& part) {
  return {all.at(part.x, part.y, part.z), part, all.channels, all.row_stride, all.slice_stride};
}

/// Uninitialised floats. Unless the rows are short and very many, they start on cache lines and do not all fall into
/// the same cache sets.
Floats scratch_floats(const Region& region, int channels, Scratch& scratch);

/// Views pixels whose samples are `f32` as Floats, without copying them.
Floats as_floats(const Pixels& pixels);
/// The reverse, given the format of the floats.
Pixels as_pixels(const Floats& floats, const Format& format);

}  // namespace kiln
