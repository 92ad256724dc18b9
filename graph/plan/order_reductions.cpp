#include "graph/plan/cost.hpp"
#include "graph/plan/passes.hpp"
#include "graph/plan/sweeps.hpp"

#include <algorithm>
#include <cmath>
#include <set>

namespace kiln {
namespace {

/// The numbers of some sweeps. The goals that wait for all reductions count as one more sweep, which is the last.
using SweepSet = std::set<std::size_t>;

/// Says whether a step that several sweeps read, from the given one on, is made once and held.
using HoldingRule = std::function<bool(std::size_t step, std::size_t first_sweep)>;

/// The sweep in which images are written or delivered. If none of them waits for the last sweep of reductions, they are
/// made together with it, as labels are saved while they are measured.
std::size_t sweep_of_outputs(const Steps& steps, std::size_t last_sweep) {
  std::vector<bool> waits;
  for (const Step& step : steps.all) {
    const auto input_waits = [&](const StepInput& input) { return waits[input.from.owner]; };
    waits.push_back(step.is_needed() && ((step.is_reduction() && step.sweep + 1 == last_sweep) ||
                                         std::ranges::any_of(step.inputs, input_waits)));
  }
  const auto is_waiting_image = [&](std::size_t goal) {
    return waits[goal] && steps.all[goal].as<ValuesStep>() == nullptr;
  };
  return std::ranges::any_of(steps.goals, is_waiting_image) ? last_sweep : last_sweep - 1;
}

/// Goes backward from the goals, and finds the sweeps in which each step runs. It is none for a step that is not
/// needed.
std::vector<SweepSet> sweeps_that_run(const Steps& steps, std::size_t last_sweep, const HoldingRule& is_held) {
  std::vector<SweepSet> runs_in(steps.all.size());
  const std::size_t for_outputs = sweep_of_outputs(steps, last_sweep);
  for (const std::size_t goal : steps.goals) {
    runs_in[goal] = {steps.all[goal].as<ValuesStep>() != nullptr ? last_sweep : for_outputs};
  }
  for (std::size_t index = steps.all.size(); index-- > 0;) {
    const Step& step = steps.all[index];
    SweepSet& sweeps = runs_in[index];
    if (!step.is_needed()) {
      sweeps.clear();
    } else if (step.is_reduction()) {
      sweeps = {step.sweep};
    } else if (sweeps.size() > 1 && is_held(index, *sweeps.begin())) {
      sweeps = {*sweeps.begin()};
    }
    for (const StepInput& input : step.inputs) runs_in[input.from.owner].insert(sweeps.begin(), sweeps.end());
  }
  return runs_in;
}

double output_bytes_of(const Step& step) {
  double bytes = 0;
  for (const StepOutput& output : step.outputs) bytes += output.needed_bytes();
  return bytes;
}

/// Whether a step is uncut along the axis that tiles advance along, so that its first tile needs all of its input.
bool cannot_stream(const Step& step) { return step.uncut.at(step.outputs.front().bounds.depth > 1 ? 2 : 1); }

/// For each step, whether making its result again would cost more than holding it, even in a temporary file.
std::vector<bool> costly_steps(const Steps& steps) {
  // About this much arithmetic takes as long as writing a byte to fresh memory or to a file, and reading it again.
  constexpr double operations_per_held_byte = 32;

  // Each step counts the costliest chain of steps that leads to it, from a source or from the result of a reduction.
  std::vector<double> operations;
  std::vector<bool> costly;
  for (const Step& step : steps.all) {
    double chain = 0;
    if (step.is_needed() && !step.is_reduction()) {
      for (const StepInput& input : step.inputs) chain = std::max(chain, operations[input.from.owner]);
      // An op that cannot stream has its input held, so no memory is saved by running it again.
      chain += cannot_stream(step) ? HUGE_VAL : step_operations(step);
    }
    operations.push_back(chain);
    costly.push_back(chain > output_bytes_of(step) * operations_per_held_byte);
  }
  return costly;
}

/// The memory that images take while they are held from one sweep to another.
struct HeldBytes {
  double host = 0, device = 0;
};

/// For each step, what holding its result would take. An upload is held in the place of its image.
std::vector<HeldBytes> bytes_to_hold(const Steps& steps) {
  std::vector<HeldBytes> held(steps.all.size());
  for (std::size_t index = 0; index < steps.all.size(); ++index) {
    const Step& step = steps.all[index];
    if (step.as<ExternalStep>() == nullptr)
      (step.on_device ? held[index].device : held[index].host) = output_bytes_of(step);
    for (const StepInput& input : step.inputs) {
      const Step& source = steps.all[input.from.owner];
      const bool is_uploaded = step.is_needed() && step.on_device && !source.on_device;
      if (is_uploaded) held[input.from.owner].device = output_bytes_of(source);
    }
  }
  return held;
}

/// The memory that a plan can spare for holding images, even though they would be cheap to make again.
class HoldingBudget {
public:
  HoldingBudget() = default;
  explicit HoldingBudget(const Machine& machine) {
    constexpr double share_of_budget = 0.25;
    // Without a cache, a plan stays small where it can. Beyond this, fresh memory costs about as much as a second read.
    constexpr double modest_bytes = 96 << 20;
    left_.host = static_cast<double>(machine.host_budget) * share_of_budget;
    if (!machine.caches_tiles) left_.host = std::min(left_.host, modest_bytes);
    if (machine.device)
      left_.device = static_cast<double>(machine.device->budget) * share_of_budget * machine.tile_scale;
  }

  /// Returns false, and reserves nothing, if there is not enough.
  bool try_reserve(const HeldBytes& bytes) {
    if (bytes.host > left_.host || bytes.device > left_.device) return false;
    left_ = {left_.host - bytes.host, left_.device - bytes.device};
    is_used_ |= bytes.host > 0 || bytes.device > 0;
    return true;
  }

  bool is_used() const { return is_used_; }

private:
  HeldBytes left_;
  bool is_used_ = false;
};

/// For each sweep, whether the budget can spare the memory for all of its images that later sweeps read.
std::vector<bool> sweeps_held_whole(const Steps& steps, std::size_t last_sweep, const std::vector<HeldBytes>& to_hold,
                                    HoldingBudget& budget) {
  std::vector<HeldBytes> of_sweep(last_sweep);
  sweeps_that_run(steps, last_sweep, [&](std::size_t step, std::size_t sweep) {
    of_sweep[sweep] = {of_sweep[sweep].host + to_hold[step].host, of_sweep[sweep].device + to_hold[step].device};
    return true;
  });
  std::vector<bool> held;
  held.reserve(of_sweep.size());
  for (const HeldBytes& bytes : of_sweep) held.push_back(budget.try_reserve(bytes));
  return held;
}

/// Gives each step a copy for each sweep in which it runs. The copies stand where the step stood.
void copy_for_sweeps(Steps& steps, const std::vector<SweepSet>& runs_in) {
  std::vector<Step> all;
  std::vector<std::size_t> first_copy;
  const auto append = [&](std::size_t index, std::size_t sweep) {
    Step& step = all.emplace_back(steps.all[index]);
    step.sweep = sweep;
    for (StepInput& input : step.inputs) {
      // A step that has no copy for this sweep has just one, which is held.
      const SweepSet& sweeps = runs_in[input.from.owner];
      const auto own = sweeps.find(sweep);
      input.from.owner = first_copy[input.from.owner] + (own != sweeps.end() ? std::distance(sweeps.begin(), own) : 0);
    }
  };
  for (std::size_t index = 0; index < steps.all.size(); ++index) {
    first_copy.push_back(all.size());
    if (runs_in[index].empty()) append(index, 0);
    for (const std::size_t sweep : runs_in[index]) append(index, sweep);
  }
  steps.all = std::move(all);
  for (std::size_t& goal : steps.goals) goal = first_copy[goal];
}

}  // namespace

Holding order_reductions(Steps& steps, const Machine& machine, SpareMemory spare) {
  const std::size_t last_sweep = number_sweeps(steps);
  if (last_sweep == 0) return {};

  HoldingBudget budget = spare == SpareMemory::some ? HoldingBudget{machine} : HoldingBudget{};
  const std::vector<HeldBytes> to_hold = bytes_to_hold(steps);
  const std::vector<bool> held_whole = sweeps_held_whole(steps, last_sweep, to_hold, budget);
  const std::vector<bool> costly = costly_steps(steps);
  bool holds_large_images = false;
  for (Step& step : steps.all) step.waits_on_host = false;
  const std::vector<SweepSet> runs_in = sweeps_that_run(steps, last_sweep, [&](std::size_t step, std::size_t sweep) {
    if (held_whole[sweep]) return true;
    if (!costly[step]) return false;
    // A costly image is held even without spare memory. The host can spill it, and the device cannot.
    if (!budget.try_reserve(to_hold[step])) {
      holds_large_images = true;
      steps.all[step].waits_on_host = !budget.try_reserve({.device = to_hold[step].device});
    }
    return true;
  });

  const std::size_t steps_before = steps.all.size();
  copy_for_sweeps(steps, runs_in);
  if (steps.all.size() > steps_before) find_regions(steps);
  return {.takes_spare_memory = budget.is_used(), .large_images = holds_large_images};
}

}  // namespace kiln
