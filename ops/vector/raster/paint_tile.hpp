#pragma once

#include "ops/vector/raster/paint.hpp"

namespace kiln::contour {

struct Tile {
  std::span<const Layer> layers;
  /// What the layers refer to.
  std::span<const TileEdge> edges;
  /// The corner, and the part to write.
  std::int64_t x = 0, y = 0;
  Region wanted;
};

/// Paints all of a tile's layers in the processor's cache, and writes the result once.
void paint_tile(const Tile& tile, const Canvas& canvas);

}  // namespace kiln::contour
