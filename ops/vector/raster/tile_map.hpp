#pragma once

#include "ops/vector/raster/drawing.hpp"
#include "ops/vector/raster/edges.hpp"

#include <kiln/engine/region.hpp>

#include <cstdint>
#include <vector>

namespace kiln::contour {

/// One step in painting a tile.
struct Layer {
  Paint paint;
  /// With no edges it covers the whole tile.
  std::uint32_t first_edge = 0, edge_count = 0;
  /// How many groups it lies in. A group starts out transparent when its first layer comes.
  std::uint16_t depth = 0;
  /// Instead of `paint.samples`, it paints the group that lies one deeper, with an opacity of `paint.alpha`.
  std::uint16_t closes_group = 0;

  bool is_flat() const { return edge_count == 0 && closes_group == 0; }
};

/// Tiles of a band that are painted alike. Both the tiles and the layers go up to those of the next run.
struct Run {
  std::int32_t first_column = 0;
  std::uint32_t first_layer = 0;
};

/// A drawing sorted into tiles, as both devices paint it. Its size follows the length of the shapes' boundaries.
struct TileMap {
  /// Whole tiles. Nothing is painted outside it.
  Region window;
  /// The first run of each band, which starts at column 0. Like `runs`, it has one more entry to mark the end.
  std::vector<std::uint32_t> bands;
  std::vector<Run> runs;
  std::vector<Layer> layers;
  std::vector<TileEdge> edges;
};

/// The least region of whole squares of this side around another.
Region rounded_out(const Region& region, std::int64_t side);

/// Prepares the part of a drawing that lies in a window of whole tiles, on all threads.
/// Throws Error if that would take gigabytes.
TileMap map_tiles(const Drawing& drawing, const Region& window);

}  // namespace kiln::contour
