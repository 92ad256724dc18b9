#include "graph/plan/needs.hpp"

#include "engine/tiles/edges.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace kiln {
namespace {

/// Adds a box, and merges it with others so that none overlap and the list stays short.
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

/// Some steps, and all those that they depend on.
std::set<std::size_t> upstream_of(const Steps& steps, std::span<const std::size_t> ends) {
  std::set<std::size_t> found;
  for (std::vector<std::size_t> pending{ends.begin(), ends.end()}; !pending.empty();) {
    const std::size_t index = pending.back();
    pending.pop_back();
    if (!found.insert(index).second) continue;
    for (const StepInput& input : steps.all[index].inputs) pending.push_back(input.from.owner);
  }
  return found;
}

}  // namespace

std::vector<Region> boxes_needed(const Steps& steps, Port source, Port result, const Region& region) {
  std::map<Port, std::vector<Region>> wanted;
  add_box(wanted[result], intersection(region, steps.output(result).bounds));
  // A step's inputs come before it, so all the readers of the last entry have already been visited.
  while (!wanted.empty() && wanted.rbegin()->first > source) {
    const auto entry = wanted.extract(std::prev(wanted.end()));
    const Step& step = steps.all[entry.key().owner];
    for (const Region& box : entry.mapped()) {
      const Region job = entry.key().output == 0 ? box
                                                 : covering_in_proportion(box, step.outputs.front().bounds,
                                                                          steps.output(entry.key()).bounds);
      for (std::size_t i = 0; i < step.inputs.size(); ++i) {
        const StepInput& input = step.inputs[i];
        const Region& bounds = steps.output(input.from).bounds;
        const Region read = step.needs(i, job, bounds);
        for (const FootprintPart& part : footprint_parts(edge_footprint(read, bounds, input.edge), bounds)) {
          add_box(wanted[input.from], part.source);
        }
      }
    }
  }
  return wanted[source];
}

const Step* first_uncut_step(const Steps& steps, Port source, Port result) {
  std::vector<bool> reads_source(steps.all.size());
  reads_source[source.owner] = true;
  for (const std::size_t index : upstream_of(steps, {&result.owner, 1})) {
    const Step& step = steps.all[index];
    for (const StepInput& input : step.inputs)
      reads_source[index] = reads_source[index] || reads_source[input.from.owner];
    if (reads_source[index] && has_uncut_axis(step.uncut)) return &step;
  }
  return nullptr;
}

Steps steps_needed(const Steps& steps, std::span<const std::size_t> goals) {
  std::map<std::size_t, std::size_t> new_index;
  Steps needed;
  for (const std::size_t index : upstream_of(steps, goals)) {
    new_index[index] = needed.all.size();
    for (StepInput& input : needed.all.emplace_back(steps.all[index]).inputs) {
      input.from.owner = new_index.at(input.from.owner);
    }
  }
  for (const std::size_t goal : goals) needed.goals.push_back(new_index.at(goal));
  return needed;
}

}  // namespace kiln
