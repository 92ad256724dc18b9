#include "graph/run/tile_store.hpp"

#include "graph/chunked_source.hpp"

namespace kiln {

TileStore::TileStore(const Stages& stages, Pool& host_pool) : stages_(stages), host_pool_(host_pool) {
  for (const Stage& stage : stages) {
    auto& outputs = tiles_.emplace_back();
    for (const StageOutput& output : stage.outputs) {
      if (output.spills) spills_.try_emplace({tiles_.size() - 1, outputs.size()}, output.grid.size());
      outputs.emplace_back(output.grid.size());
    }
    if (stage.kind != StageKind::external) continue;
    const ExternalPixels& external = *stage.outputs.front().external;
    outputs.front() = external.chunks ? external.chunks->tiles() : std::vector{external.tile};
  }
  if (!spills_.empty()) spill_file_.emplace();
}

std::uint64_t TileStore::put(Port port, std::size_t index, Tile tile) {
  if (const auto spill = spills_.find(port); spill != spills_.end()) {
    spill->second[index] = spill_file_->write(tile.pixels);
    return tile.bytes();
  }
  tiles_[port.owner][port.output][index] = std::move(tile);
  return 0;
}

void TileStore::drop(const StoredTile& tile) {
  if (const auto spill = spills_.find(tile.port); spill != spills_.end()) spill_file_->drop(spill->second[tile.index]);
  tiles_[tile.port.owner][tile.port.output][tile.index] = {};
}

TaskInputs TileStore::inputs_for(const Stage& stage, const Region& region) const {
  TaskInputs inputs;
  for (std::size_t i = 0; i < stage.inputs.size(); ++i) {
    const auto& [from, bounds] = stage.inputs[i];
    TiledImage& image = inputs.images.emplace_back(TiledImage{bounds});
    if (!from) continue;
    image.grid = &stages_[from->owner].outputs[from->output].grid;
    image.tiles = tiles_[from->owner][from->output];
    if (spills_.contains(*from))
      read_back(*from, stage.footprint(i, region), image, inputs.read_back_tiles.emplace_back());
  }
  return inputs;
}

void TileStore::read_back(Port from, const Region& footprint, TiledImage& image, std::vector<Tile>& tiles) const {
  const StageOutput& source = stages_[from.owner].outputs[from.output];
  const std::map<std::size_t, Region> parts = parts_read(source, footprint);
  if (parts.empty()) return;
  image.first_tile = parts.begin()->first;
  tiles.resize(parts.rbegin()->first + 1 - image.first_tile);
  image.tiles = tiles;
  for (const auto& [index, part] : parts) {
    Tile& tile = tiles[index - image.first_tile];
    tile = host_tile(host_pool_, part, source.format);
    spill_file_->read(spills_.at(from)[index], source.grid.tile(index), tile.pixels);
  }
}

}  // namespace kiln
