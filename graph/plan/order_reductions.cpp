#include "graph/plan/passes.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace kiln {
namespace {

bool is_reduction(const Step& step) { return step.as<ReduceStep>() != nullptr; }

/// Reductions that share some of the steps before them, and do not wait for each other. They go over their images
/// together, so that those steps stream.
struct Sweep {
  std::vector<std::size_t> reductions;
  /// The steps that make their images, back to sources and to the results of earlier reductions.
  std::vector<std::size_t> feeding;
  /// The images that steps outside the sweep read too. They stay in memory until it ends, unless they are made twice.
  std::set<Port> held_on_host, held_on_device;
};

/// For each step, the most reductions that lie on a path to it.
std::vector<std::size_t> reductions_before(const Steps& steps) {
  std::vector<std::size_t> counts;
  for (const Step& step : steps.all) {
    std::size_t most = 0;
    for (const StepInput& input : step.inputs) {
      most = std::max(most, counts[input.from.owner] + (is_reduction(steps.all[input.from.owner]) ? 1 : 0));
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
      if (is_reduction(steps.all[source])) continue;
      const std::size_t ours = leader(index), joined = sweep[source] ? leader(source) : source;
      sweep[joined] = ours;
    }
  }
  for (std::size_t index = 0; index < sweep.size(); ++index) {
    if (sweep[index]) sweep[index] = leader(index);
  }
  return sweep;
}

/// Adds the sweeps of some reductions, none of which depends on another.
void add_sweeps(std::vector<Sweep>& all, const Steps& steps, std::span<const std::size_t> reductions) {
  const std::vector<std::optional<std::size_t>> sweep_of = sweep_of_each(steps, reductions);
  std::map<std::size_t, Sweep> sweeps;
  for (std::size_t index = 0; index < steps.all.size(); ++index) {
    const Step& step = steps.all[index];
    if (sweep_of[index]) {
      Sweep& sweep = sweeps[*sweep_of[index]];
      (is_reduction(step) ? sweep.reductions : sweep.feeding).push_back(index);
      continue;
    }
    for (const StepInput& input : step.inputs) {
      const Step& source = steps.all[input.from.owner];
      if (!step.is_needed() || !sweep_of[input.from.owner] || is_reduction(source)) continue;
      Sweep& sweep = sweeps[*sweep_of[input.from.owner]];
      const bool is_callers = source.as<ExternalStep>() != nullptr;
      if (source.on_device ? !is_callers : step.on_device) sweep.held_on_device.insert(input.from);
      if (!source.on_device && !is_callers) sweep.held_on_host.insert(input.from);
    }
  }
  for (auto& [leader, sweep] : sweeps) all.push_back(std::move(sweep));
}

/// The sweeps, each after those whose results it reads.
std::vector<Sweep> sweeps_of(const Steps& steps) {
  const std::vector<std::size_t> earlier = reductions_before(steps);
  std::map<std::size_t, std::vector<std::size_t>> by_earlier;
  for (std::size_t index = 0; index < steps.all.size(); ++index) {
    if (is_reduction(steps.all[index]) && steps.all[index].is_needed()) by_earlier[earlier[index]].push_back(index);
  }
  std::vector<Sweep> sweeps;
  for (const auto& [count, reductions] : by_earlier) add_sweeps(sweeps, steps, reductions);
  return sweeps;
}

/// The memory that a plan has left for holding images between their reduction and their later use.
class HoldingBudget {
public:
  explicit HoldingBudget(const Machine& machine) {
    constexpr double share_of_budget = 0.25;
    // Without a cache, a plan stays small where it can. Beyond this, fresh memory costs about as much as a second read.
    constexpr double modest_bytes = 96 << 20;
    host_ = static_cast<double>(machine.host_budget) * share_of_budget;
    if (!machine.caches_tiles) host_ = std::min(host_, modest_bytes);
    if (machine.device) device_ = static_cast<double>(machine.device->budget) * share_of_budget * machine.tile_scale;
  }

  /// Reserves memory for the images that a sweep holds. Returns false, and reserves none, if there is not enough.
  bool try_reserve(const Steps& steps, const Sweep& sweep) {
    const auto bytes_of = [&](const std::set<Port>& ports) {
      return std::accumulate(ports.begin(), ports.end(), 0.0,
                             [&](double sum, Port port) { return sum + steps.output(port).needed_bytes(); });
    };
    const double host = bytes_of(sweep.held_on_host), device = bytes_of(sweep.held_on_device);
    if (host > host_ || device > device_) return false;
    host_ -= host;
    device_ -= device;
    return true;
  }

private:
  double host_ = 0, device_ = 0;
};

/// Gives each of these sweeps its own copies of the steps that feed it. Each copy goes right after its original.
void copy_feeding_steps(Steps& steps, std::span<const Sweep* const> sweeps) {
  std::vector<std::vector<const Sweep*>> copied_for(steps.all.size());
  std::vector<const Sweep*> reduces_for(steps.all.size());
  for (const Sweep* sweep : sweeps) {
    for (const std::size_t index : sweep->feeding) copied_for[index].push_back(sweep);
    for (const std::size_t index : sweep->reductions) reduces_for[index] = sweep;
  }

  std::vector<Step> all;
  // By the sweep that a copy is for, or null for the original, and by the old index.
  std::map<std::pair<const Sweep*, std::size_t>, std::size_t> new_index;
  const auto append = [&](std::size_t index, const Sweep* known_to, const Sweep* reads_from) {
    new_index[{known_to, index}] = all.size();
    for (StepInput& input : all.emplace_back(steps.all[index]).inputs) {
      std::size_t& owner = input.from.owner;
      owner = new_index.at({is_reduction(steps.all[owner]) ? nullptr : reads_from, owner});
    }
  };
  for (std::size_t index = 0; index < steps.all.size(); ++index) {
    append(index, nullptr, reduces_for[index]);
    for (const Sweep* sweep : copied_for[index]) append(index, sweep, sweep);
  }
  steps.all = std::move(all);
  for (std::size_t& goal : steps.goals) goal = new_index.at({nullptr, goal});
}

}  // namespace

void order_reductions(Steps& steps, const Machine& machine) {
  const std::vector<Sweep> sweeps = sweeps_of(steps);
  HoldingBudget budget{machine};
  std::vector<const Sweep*> streamed_twice;
  for (std::size_t number = 0; number < sweeps.size(); ++number) {
    for (const std::size_t index : sweeps[number].reductions)
      std::get<ReduceStep>(steps.all[index].action).sweep = number;
    if (!budget.try_reserve(steps, sweeps[number])) streamed_twice.push_back(&sweeps[number]);
  }
  if (streamed_twice.empty()) return;
  copy_feeding_steps(steps, streamed_twice);
  find_regions(steps);
}

}  // namespace kiln
