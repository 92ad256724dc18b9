#pragma once

#include "engine/tiles/spill_file.hpp"
#include "graph/plan/schedule.hpp"

#include <deque>
#include <map>

namespace kiln {

/// What one task reads.
struct TaskInputs {
  std::vector<TiledImage> images;
  /// The parts that were read back from temporary files, at their tiles' places.
  std::deque<std::vector<Tile>> read_back_tiles;
};

/// Where each tile of one render is, from when it is made until it is dropped. Tasks that run at once never touch the
/// same tile, unless to read it, so it needs no lock.
class TileStore {
public:
  TileStore(const Stages& stages, Pool& host_pool);

  /// Returns how many bytes went to a temporary file.
  std::uint64_t put(Port port, std::size_t index, Tile tile);
  void drop(const StoredTile& tile) { tiles_[tile.port.owner][tile.port.output][tile.index] = {}; }

  TaskInputs inputs_for(const Stage& stage, const Region& region) const;

private:
  /// Reads a footprint from a temporary file into `tiles`, and points the image at them.
  void read_back(Port from, const Region& footprint, TiledImage& image, std::vector<Tile>& tiles) const;

  const Stages& stages_;
  Pool& host_pool_;
  /// By stage, output and place in the grid.
  std::vector<std::vector<std::vector<Tile>>> tiles_;
  std::map<Port, SpillFile> spills_;
};

}  // namespace kiln
