#pragma once

#include "ops/vector/raster/edges.hpp"
#include "ops/vector/raster/shading.hpp"

#include <kiln/engine/simd.hpp>

#include <array>
#include <span>

namespace kiln::contour {

/// Rows of a tile in premultiplied RGBA.
using TileColours = std::array<float, 4 * tile_side * tile_side>;

/// Some whole rows of a tile.
struct TileArea {
  /// The tile's first column in the image.
  int left = 0;
  /// Counted from the top of the tile.
  int top = 0, rows = 0;
};

/// Fills the first rows of `colours` with what a gradient paints in an area. `segments` are those of the whole drawing.
void shade_tile(const Shading& shading, std::span<const Segment> segments, TileArea area, Simd simd,
                TileColours& colours);

}  // namespace kiln::contour
