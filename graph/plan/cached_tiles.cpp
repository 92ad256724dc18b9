#include "engine/tiles/edges.hpp"
#include "graph/plan/passes.hpp"

#include <algorithm>
#include <map>

namespace kiln {
namespace {

/// For each `SourceChange::number`, the part of a stage's output that the change has made out of date.
using DirtyRegions = std::map<std::uint64_t, Region>;

bool reads_from(const Stage& stage, std::size_t input, const Region& part, const Region& changed) {
  return std::ranges::any_of(footprint_parts(stage.footprint(input, part), stage.inputs[input].bounds),
                             [&](const FootprintPart& read) { return !intersection(read.source, changed).empty(); });
}

/// The smallest box of a stage's output that holds every pixel that reads from a changed box of an input. An op says
/// only what it needs, so each of the six sides is found by bisection: a slab that needs nothing of the changed box can
/// be cut away.
Region dirtied_by(const Stage& stage, std::size_t input, const Region& changed) {
  Axes box = axes_of(stage.outputs.front().region);
  if (!reads_from(stage, input, region_of(box), changed)) return {};
  for (std::size_t side = 0; side < 6; ++side) {
    Interval& axis = box.at(side / 2);
    const Interval whole = axis;
    const bool from_start = side % 2 == 0;
    std::int64_t clean = 0;
    for (std::int64_t affected = whole.length; affected - clean > 1;) {
      const std::int64_t slab = (clean + affected) / 2;
      axis = {from_start ? whole.start : whole.end() - slab, slab};
      (reads_from(stage, input, region_of(box), changed) ? affected : clean) = slab;
    }
    axis = {from_start ? whole.start + clean : whole.start, whole.length - clean};
  }
  return region_of(box);
}

DirtyRegions dirty_regions_of(const Stages& stages, const Stage& stage, const std::vector<DirtyRegions>& earlier) {
  DirtyRegions dirty;
  for (const SourceChange& change : stage.changes) {
    const Region changed = intersection(change.region, stage.outputs.front().bounds);
    if (!changed.empty()) dirty[change.number] = changed;
  }
  for (std::size_t i = 0; i < stage.inputs.size(); ++i) {
    const std::optional<Port>& from = stage.inputs[i].from;
    if (!from) continue;
    const std::vector<StageOutput>& outputs = stages[from->owner].outputs;
    for (const auto& [number, region] : earlier[from->owner]) {
      const Region changed = in_proportion(region, outputs.front().bounds, outputs[from->output].bounds);
      const Region affected = dirtied_by(stage, i, changed);
      if (!affected.empty()) dirty[number] = enclosing(dirty[number], affected);
    }
  }
  return dirty;
}

std::uint64_t latest_change_in(const DirtyRegions& dirty, const Region& region) {
  const auto found = std::find_if(dirty.rbegin(), dirty.rend(),
                                  [&](const auto& change) { return !intersection(change.second, region).empty(); });
  return found == dirty.rend() ? 0 : found->first;
}

}  // namespace

void find_cached_tiles(Stages& stages, const CacheLookup& cache_lookup) {
  std::vector<DirtyRegions> dirty_by_stage;
  for (Stage& stage : stages) {
    dirty_by_stage.push_back(dirty_regions_of(stages, stage, dirty_by_stage));
    stage.cached.clear();
    stage.reads_to_end = false;
    if (!stage.is_cacheable()) continue;
    const Grid& grid = stage.outputs.front().grid;
    for (std::size_t index = 0; index < grid.size(); ++index) {
      const std::uint64_t change = latest_change_in(dirty_by_stage.back(), grid.tile(index));
      std::vector<Tile> tiles;
      for (const StageOutput& output : stage.outputs) {
        const Region wanted = output.grid.tile(index);
        const std::optional<Tile> tile = cache_lookup(output, stage.on_device, wanted, change);
        // A render with another grid may have left a larger tile. That is not used, because it would also be read in
        // place of its neighbours, and may be out of date there.
        if (tile && intersection(tile->pixels.region, output.region) == wanted) tiles.push_back(*tile);
      }
      if (tiles.size() == stage.outputs.size()) stage.cached.emplace(index, std::move(tiles));
    }
  }
}

bool restart_partly_cached_files(Stages& stages, const Schedule& schedule) {
  bool any = false;
  for (const Task& task : schedule.tasks) {
    Stage& stage = stages[task.stage];
    if (stage.kind != StageKind::read || stage.read.stream->seekable() || stage.cached.contains(task.tile)) continue;
    stage.cached.clear();
    stage.reads_to_end = any = true;
  }
  return any;
}

}  // namespace kiln
