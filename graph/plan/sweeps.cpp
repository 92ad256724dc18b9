#include "graph/plan/sweeps.hpp"

#include <algorithm>
#include <map>

namespace kiln {
namespace {

/// For each step, the most reductions that lie on a path to it.
std::vector<std::size_t> reductions_before(const Steps& steps) {
  std::vector<std::size_t> counts;
  for (const Step& step : steps.all) {
    std::size_t most = 0;
    for (const StepInput& input : step.inputs) {
      most = std::max(most, counts[input.from.owner] + (steps.all[input.from.owner].is_reduction() ? 1 : 0));
    }
    counts.push_back(most);
  }
  return counts;
}

/// Groups reductions that share a step, by union-find. For each step that is one of them or feeds one, it gives the
/// reduction that represents its group.
std::vector<std::optional<std::size_t>> sweep_of_each(const Steps& steps, std::span<const std::size_t> reductions) {
  std::vector<std::optional<std::size_t>> sweep(steps.all.size());
  for (const std::size_t reduction : reductions) sweep[reduction] = reduction;
  // Each entry names a reduction of the same group. The group's representative names itself.
  const auto leader = [&](std::size_t step) {
    while (sweep[step] != step) step = *(sweep[step] = sweep[*sweep[step]]);
    return step;
  };
  for (std::size_t index = steps.all.size(); index-- > 0;) {
    if (!sweep[index]) continue;
    for (const StepInput& input : steps.all[index].inputs) {
      const std::size_t source = input.from.owner;
      if (steps.all[source].is_reduction()) continue;
      const std::size_t ours = leader(index), joined = sweep[source] ? leader(source) : source;
      sweep[joined] = ours;
    }
  }
  for (std::size_t index = 0; index < sweep.size(); ++index) {
    if (sweep[index]) sweep[index] = leader(index);
  }
  return sweep;
}

}  // namespace

std::size_t number_sweeps(Steps& steps) {
  const std::vector<std::size_t> earlier = reductions_before(steps);
  std::map<std::size_t, std::vector<std::size_t>> by_earlier;
  for (std::size_t index = 0; index < steps.all.size(); ++index) {
    if (steps.all[index].is_reduction() && steps.all[index].is_needed()) by_earlier[earlier[index]].push_back(index);
  }
  std::size_t sweeps = 0;
  for (const auto& [count, reductions] : by_earlier) {
    const std::vector<std::optional<std::size_t>> leader_of = sweep_of_each(steps, reductions);
    std::map<std::size_t, std::size_t> number_of_leader;
    for (const std::size_t index : reductions) {
      const auto entry = number_of_leader.emplace(*leader_of[index], sweeps + number_of_leader.size()).first;
      steps.all[index].sweep = entry->second;
    }
    sweeps += number_of_leader.size();
  }
  return sweeps;
}

}  // namespace kiln
