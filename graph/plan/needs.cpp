#include "graph/plan/needs.hpp"

#include "engine/compute/point_computation.hpp"
#include "engine/tiles/edges.hpp"
#include "graph/patchwork.hpp"

#include <algorithm>
#include <map>

namespace kiln {
namespace {

/// Keeps the boxes from overlapping, and their number small, by joining some.
void add_box(std::vector<Region>& boxes, Region box) {
  constexpr std::size_t most_boxes = 64;
  if (box.empty()) return;
  const auto joins = [&](const Region& other) {
    return boxes.size() >= most_boxes || !intersection(box, other).empty();
  };
  for (auto met = std::ranges::find_if(boxes, joins); met != boxes.end(); met = std::ranges::find_if(boxes, joins)) {
    box = enclosing(box, *met);
    boxes.erase(met);
  }
  boxes.push_back(box);
}

}  // namespace

std::vector<Region> boxes_needed(const Steps& steps, Port source, Port result, const Region& region) {
  std::map<Port, std::vector<Region>> wanted;
  add_box(wanted[result], intersection(region, steps.output(result).bounds));
  // A step's inputs come before it, so by the time that the last entry is taken all its readers have been.
  while (!wanted.empty() && wanted.rbegin()->first > source) {
    const auto entry = wanted.extract(std::prev(wanted.end()));
    const Step& step = steps.all[entry.key().owner];
    const auto* area = step.as<AreaStep>();
    for (const Region& box : entry.mapped()) {
      const Region job = entry.key().output == 0 ? box
                                                 : covering_in_proportion(box, step.outputs.front().bounds,
                                                                          steps.output(entry.key()).bounds);
      for (std::size_t i = 0; i < step.inputs.size(); ++i) {
        const StepInput& input = step.inputs[i];
        const Region& bounds = steps.output(input.from).bounds;
        const Region read = area != nullptr ? area->op->needs(i, job) : point_needs(job, bounds);
        for (const FootprintPart& part : footprint_parts(edge_footprint(read, bounds, input.edge), bounds)) {
          add_box(wanted[input.from], part.source);
        }
      }
    }
  }
  return wanted[source];
}

bool depends_on_gaps(const Steps& steps, Port result) {
  std::vector<bool> depends;
  for (const Step& step : std::span{steps.all}.first(result.owner + 1)) {
    const auto* given = step.as<GivenStep>();
    const auto inherits = [&](const StepInput& input) -> bool { return depends[input.from.owner]; };
    depends.push_back(given != nullptr ? given->pixels.patchwork && given->pixels.patchwork->has_gaps()
                                       : std::ranges::any_of(step.inputs, inherits));
  }
  return depends.back();
}

}  // namespace kiln
