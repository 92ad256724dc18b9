#include "engine/tiles/edges.hpp"
#include "graph/plan/plan.hpp"

#include <algorithm>
#include <map>

namespace kiln {
namespace {

/// By the number of a change to the caller's memory, the part of an output that it reaches.
using Reach = std::map<std::uint64_t, Region>;

bool reads_from(const Stage& stage, std::size_t input, const Region& part, const Region& changed) {
  return std::ranges::any_of(footprint_parts(stage.footprint(input, part), stage.inputs[input].bounds),
                             [&](const FootprintPart& read) { return !intersection(read.source, changed).empty(); });
}

/// The least box of a stage's output that holds every pixel that reads from a changed box of an input. An op only says
/// what it needs, so each side is found by bisection: a slab whose needs miss the change can be cut away.
Region spoiled_by(const Stage& stage, std::size_t input, const Region& changed) {
  Axes box = axes_of(stage.outputs.front().region);
  if (!reads_from(stage, input, region_of(box), changed)) return {};
  for (std::size_t side = 0; side < 6; ++side) {
    Interval& axis = box.at(side / 2);
    const Interval whole = axis;
    const bool from_start = side % 2 == 0;
    std::int64_t clean = 0;
    for (std::int64_t spoiled = whole.length; spoiled - clean > 1;) {
      const std::int64_t slab = (clean + spoiled) / 2;
      axis = {from_start ? whole.start : whole.end() - slab, slab};
      (reads_from(stage, input, region_of(box), changed) ? spoiled : clean) = slab;
    }
    axis = {from_start ? whole.start + clean : whole.start, whole.length - clean};
  }
  return region_of(box);
}

Reach reach_in(const Stages& stages, const Stage& stage, const std::vector<Reach>& earlier) {
  Reach reach;
  for (const SourceChange& change : stage.changes) {
    const Region changed = intersection(change.region, stage.outputs.front().bounds);
    if (!changed.empty()) reach[change.number] = changed;
  }
  for (std::size_t i = 0; i < stage.inputs.size(); ++i) {
    const std::optional<Port>& from = stage.inputs[i].from;
    if (!from) continue;
    const std::vector<StageOutput>& outputs = stages[from->owner].outputs;
    for (const auto& [number, region] : earlier[from->owner]) {
      const Region changed = in_proportion(region, outputs.front().bounds, outputs[from->output].bounds);
      const Region spoiled = spoiled_by(stage, i, changed);
      if (!spoiled.empty()) reach[number] = enclosing(reach[number], spoiled);
    }
  }
  return reach;
}

std::uint64_t latest_change_in(const Reach& reach, const Region& region) {
  const auto found = std::find_if(reach.rbegin(), reach.rend(),
                                  [&](const auto& change) { return !intersection(change.second, region).empty(); });
  return found == reach.rend() ? 0 : found->first;
}

}  // namespace

void find_cached_tiles(Stages& stages, const CacheLookup& cache_lookup) {
  std::vector<Reach> reaches;
  for (Stage& stage : stages) {
    reaches.push_back(reach_in(stages, stage, reaches));
    stage.cached.clear();
    if (!stage.is_cacheable()) continue;
    const Grid& grid = stage.outputs.front().grid;
    for (std::size_t index = 0; index < grid.size(); ++index) {
      const std::uint64_t change = latest_change_in(reaches.back(), grid.tile(index));
      std::vector<Tile> tiles;
      for (const StageOutput& output : stage.outputs) {
        const Region wanted = output.grid.tile(index);
        const std::optional<Tile> tile = cache_lookup(output, stage.on_device, wanted, change);
        // A larger one, from a render with other tiles, would be read in its neighbours' places too, and may be stale
        // there.
        if (tile && intersection(tile->pixels.region, output.region) == wanted) tiles.push_back(*tile);
      }
      if (tiles.size() == stage.outputs.size()) stage.cached.emplace(index, std::move(tiles));
    }
  }
}

}  // namespace kiln
