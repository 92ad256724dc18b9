#pragma once

#include "ops/vector/raster/spans.hpp"
#include "ops/vector/raster/tile_map.hpp"

#include <span>
#include <vector>

namespace kiln::contour {

/// A layer to add to each tile of some spans, which give it its edges.
struct Coat {
  Layer layer;
  std::vector<Span> spans;
};

/// Stacks the coats of one band tile by tile. What is hidden is left out, and flat layers are merged.
/// The result has runs, layers and edges only, and no entry to mark the end.
TileMap stack_coats(std::span<const Coat> coats, std::span<const TileEdge> edges, int columns);

}  // namespace kiln::contour
