#pragma once

#include "engine/tiles/spill_file.hpp"
#include "graph/plan/schedule.hpp"

#include <deque>
#include <map>
#include <optional>

namespace kiln {

/// The images that one task reads, one for each input of its stage.
struct TaskInputs {
  std::vector<TiledImage> images;
  /// Owns the tiles that were read back from temporary files. `images` points into it.
  std::deque<std::vector<Tile>> read_back_tiles;
};

/// Holds each tile of one render, in memory or in a temporary file, from when it is made until it is dropped. It needs
/// no lock, because tasks that run at the same time share a tile only to read it.
class TileStore {
public:
  TileStore(const Stages& stages, Pool& host_pool);

  /// Stores a tile, and returns how many bytes went to a temporary file.
  std::uint64_t put(Port port, std::size_t index, Tile tile);
  /// A tile that is held in memory.
  const Tile& get(Port port, std::size_t index) const { return tiles_[port.owner][port.output][index]; }
  void drop(const StoredTile& tile);

  TaskInputs inputs_for(const Stage& stage, const Region& region) const;

private:
  /// Reads a footprint from a temporary file into `tiles`, and points the image at them.
  void read_back(Port from, const Region& footprint, TiledImage& image, std::vector<Tile>& tiles) const;

  const Stages& stages_;
  Pool& host_pool_;
  /// Indexed by stage, then by output, then by place in the grid.
  std::vector<std::vector<std::vector<Tile>>> tiles_;
  /// The file, if any output spills, and for each such output the places of its tiles.
  std::optional<SpillFile> spill_file_;
  std::map<Port, std::vector<SpillFile::Place>> spills_;
};

}  // namespace kiln
