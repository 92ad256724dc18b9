#pragma once

#include "ops/vector/raster/drawing.hpp"
#include "ops/vector/raster/edges.hpp"
#include "ops/vector/raster/shading.hpp"

#include <boost/container/vector.hpp>
#include <kiln/engine/region.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace kiln::contour {

/// What a layer paints.
struct Coat {
  /// The colours are `paint.samples`, or those of a shading, or those of the group that lies one deeper and ends here.
  /// The last two are painted with an opacity of `paint.alpha`.
  enum class Source : std::uint8_t { colour, gradient, group };

  Paint paint;
  /// For a gradient, which of the map's shadings it is.
  std::uint32_t shading = 0;
  /// How many groups it lies in. A group starts out transparent when its first layer comes.
  std::uint16_t depth = 0;
  Source source = Source::colour;
  /// Where it covers a pixel, nothing that lies below it in its group shows.
  bool is_opaque = false;

  friend bool operator==(const Coat&, const Coat&) = default;
};

/// One step in painting a tile. With no edges, it covers the whole tile.
struct Layer {
  std::uint32_t coat, first_edge, edge_count;
};

/// Tiles of a band that are painted alike. Both the tiles and the layers go up to those of the next run.
struct Run {
  std::int32_t first_column;
  std::uint32_t first_layer;
};

/// A drawing sorted into tiles, as both devices paint it. Its size follows the length of the shapes' boundaries.
struct TileMap {  // NOLINT(bugprone-exception-escape): Boost's vectors throw on a move only if allocators differ
  /// Unlike the standard's vector, this one can grow without being cleared, so that all threads can fill it at once.
  template <class Entry>
  using Table = boost::container::vector<Entry>;

  /// Whole tiles. Nothing is painted outside it.
  Region window;
  /// The first run of each band, which starts at column 0. Like `runs`, it has one more entry to mark the end.
  Table<std::uint32_t> bands;
  Table<Run> runs;
  Table<Layer> layers;
  Table<Coat> coats;
  Table<Shading> shadings;
  Table<TileEdge> edges;

  /// The run must be an entry of this map.
  std::span<const Layer> layers_of(const Run& run) const {
    return {layers.data() + run.first_layer, layers.data() + (&run)[1].first_layer};
  }
  std::span<const TileEdge> edges_of(const Layer& layer) const {
    return {edges.data() + layer.first_edge, layer.edge_count};
  }
};

/// One band of a TileMap, with indices that count from its own start, and no entries to mark the end.
struct BandMap {
  std::vector<Run> runs;
  std::vector<Layer> layers;
  std::vector<Coat> coats;
  std::vector<Shading> shadings;
  std::vector<TileEdge> edges;
};

/// Makes one map of all the bands of a window.
TileMap join_bands(std::vector<BandMap> bands, const Region& window);

}  // namespace kiln::contour
