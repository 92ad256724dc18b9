#include "graph/plan/place.hpp"

#include "engine/compute/repeat_computation.hpp"
#include "engine/hash.hpp"
#include "graph/plan/budget_search.hpp"
#include "graph/plan/min_cut.hpp"
#include "graph/plan/passes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

namespace kiln {
namespace {

/// For each step, whether it is on the device.
using Sides = std::vector<bool>;

/// Whether even the least job of an op that works on whole lines or blocks would not fit the device.
bool is_too_large_for(const DeviceProfile& device, const Steps& steps, const Step& step) {
  const JobLayout* jobs = step.jobs();
  if (jobs == nullptr || !device.is_open || !step.is_needed()) return false;
  const Region job = jobs->least_job();
  if (volume_of(job) <= 1) return false;

  double total = 0, largest = 0;
  const auto count = [&](double bytes, int copies) {
    total += bytes * copies;
    largest = std::max(largest, bytes);
  };
  const double share = volume_of(job) / volume_of(jobs->bounds);
  for (const StepOutput& output : step.outputs)
    count(volume_of(output.bounds) * output.format.pixel_bytes() * share, 1);
  double scratch_pixels = volume_of(job);
  for (std::size_t i = 0; i < step.inputs.size() - jobs->summaries; ++i) {
    const StepOutput& source = steps.output(step.inputs[i].from);
    const auto* summary = step.as<SummaryStep>();
    const Region needed = summary != nullptr ? summary->shape.op->needs(i, job) : step.needs(i, job, source.bounds);
    if (i == 0) scratch_pixels = volume_of(needed);
    // An input is there as tiles, and once more as the buffer that they are gathered into.
    count(volume_of(intersection(needed, source.bounds)) * source.format.pixel_bytes(), 2);
  }
  count(scratch_pixels * static_cast<double>(jobs->device_scratch_bytes), 1);
  return total > static_cast<double>(budget_for_tiles(device)) || largest > static_cast<double>(device.max_allocation);
}

/// Whether a step must be on the device (true) or on the CPU (false). Nothing if the planner may choose.
std::optional<bool> fixed_side(const Steps& steps, const Step& step, const Machine& machine) {
  if (const auto* external = step.as<ExternalStep>()) return external->pixels.on_device;
  if (!step.has_kernel || !machine.device) return false;
  if (step.pin != Pin::none && !step.is_conversion) return step.pin == Pin::opencl;
  if (!machine.prefers_device && is_too_large_for(*machine.device, steps, step)) return false;
  return std::nullopt;
}

/// Puts every step that may go either way on one side. A conversion for a writer stays with the step that it converts.
Sides all_on(bool device, const Steps& steps, const Machine& machine) {
  Sides sides;
  for (const Step& step : steps.all) {
    sides.push_back(
        fixed_side(steps, step, machine).value_or(step.is_conversion ? sides[step.inputs.front().from.owner] : device));
  }
  return sides;
}

/// The time that a step which is needed takes on one side.
double running_seconds(const Steps& steps, const Step& step, bool on_device, const Machine& machine) {
  if (const auto* repeat = step.as<RepeatStep>()) {
    double seconds = 0;
    for (const Step& inner : std::span{repeat->round->all}.subspan(step.inputs.size())) {
      if (inner.is_needed()) seconds += running_seconds(*repeat->round, inner, on_device, machine);
    }
    return seconds * expected_rounds(repeat->most_rounds);
  }
  // A point step will most likely be fused, and then moves no bytes and needs no launch.
  if (step.as<PointStep>() != nullptr || step.as<ValuesStep>() != nullptr) {
    return step_operations(step) / (on_device ? machine.device->rates : machine.cpu).operations;
  }
  double bytes = 0;
  for (const StepOutput& output : step.outputs) bytes += output.needed_bytes();
  for (const StepInput& input : step.inputs) bytes += steps.output(input.from).needed_bytes();
  return compute_seconds(bytes, step_operations(step), on_device, machine);
}

double step_seconds(const Steps& steps, const Step& step, bool on_device, const Machine& machine) {
  const std::optional<bool> fixed = fixed_side(steps, step, machine);
  if (fixed) return *fixed == on_device ? 0 : HUGE_VAL;
  return step.is_needed() ? running_seconds(steps, step, on_device, machine) : 0;
}

/// The split that a minimum cut proposes. The problem's first side is the CPU, and its second is the device.
Sides cheapest_cut(const Steps& steps, const Machine& machine) {
  SplitProblem problem;
  std::map<Port, std::vector<std::size_t>> readers;
  for (const Step& step : steps.all) {
    SplitProblem::Item item{step_seconds(steps, step, false, machine), step_seconds(steps, step, true, machine)};
    if (step.destination) {
      (step.destination->on_device ? item.on_first : item.on_second) +=
          transfer_seconds(step.outputs.front().needed_bytes(), machine);
    }
    for (const StepInput& input : step.inputs) {
      if (step.is_needed() && !input.is_summary) readers[input.from].push_back(problem.items.size());
    }
    problem.items.push_back(item);
  }
  for (auto& [port, members] : readers) {
    members.push_back(port.owner);
    problem.ties.push_back({members, transfer_seconds(steps.output(port).needed_bytes(), machine)});
  }
  Sides sides = cheapest_split(problem);
  for (std::size_t i = 0; i < sides.size(); ++i) sides[i] = fixed_side(steps, steps.all[i], machine).value_or(sides[i]);
  return sides;
}

void assign_sides(Steps& steps, const Sides& sides) {
  for (std::size_t i = 0; i < sides.size(); ++i) steps.all[i].on_device = sides[i];
}

/// One way to place all the steps, with its predicted cost.
struct Candidate {
  const char* name;
  Sides sides;
  Stages stages;
  Cost cost;
};

Candidate scored(const char* name, Sides sides, Steps& steps, const Machine& machine) {
  assign_sides(steps, sides);
  Stages stages = add_transfers(fuse(steps, machine.caches_tiles));
  const Cost cost = predict(stages, machine);
  return {name, std::move(sides), std::move(stages), cost};
}

std::string milliseconds(double seconds) {
  return fmt::format(seconds < 0.1 ? fmt::runtime("{:.2g} ms") : fmt::runtime("{:.0f} ms"), seconds * 1e3);
}

/// The reason why costs play no part in the placement on this machine. It is empty if they do.
std::string why_not_by_cost(const Machine& machine) {
  if (!machine.device) return "no OpenCL device is in use";
  if (machine.prefers_device) return "OpenCL was asked for";
  if (!machine.device->is_accelerator) return "the only OpenCL driver runs on the CPU";
  // Each render has a budget of its own, and they share the driver.
  if (machine.device->opening_bytes / machine.workload.side_by_side > machine.host_budget)
    return "the OpenCL driver alone would pass the memory budget";
  return {};
}

/// The candidates are in the order of `Alternatives::costs`.
Alternatives alternatives_among(const std::vector<Candidate>& candidates, const DeviceProfile& device) {
  Alternatives alternatives{.opening_seconds = device.opening_seconds};
  for (const Candidate& candidate : candidates) alternatives.costs.push_back(candidate.cost);
  for (const std::uint64_t signature : device_signatures(candidates.at(1).stages)) {
    alternatives.kernels = hashed(alternatives.kernels, signature);
  }
  // The predicted time stands for the job's size.
  alternatives.job = hashed(alternatives.kernels, std::bit_cast<std::uint64_t>(candidates.front().cost.running));
  return alternatives;
}

std::string comparison_of(const std::vector<Candidate>& candidates, const std::vector<double>& seconds) {
  std::string text = "the job takes";
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    text += fmt::format("{} {} {}", i > 0 ? "," : "", milliseconds(seconds[i]), candidates[i].name);
    const double startup = candidates[i].cost.startup;
    if (startup > 0) text += fmt::format(" after {} of start-up", milliseconds(startup));
  }
  return text;
}

Placement choose_by_cost(Steps& steps, const Machine& machine) {
  // A job that takes less than this many launches is too short for the device to win.
  constexpr double least_launches_to_gain = 10;

  std::vector<Candidate> candidates;
  candidates.push_back(scored("on the CPU", all_on(false, steps, machine), steps, machine));
  const Cost on_cpu = candidates.front().cost;
  if (on_cpu.running < least_launches_to_gain * machine.device->launch_seconds && on_cpu.startup == 0) {
    return {.why = fmt::format("the whole job takes {} on the CPU", milliseconds(on_cpu.running))};
  }
  candidates.push_back(scored("on the device", all_on(true, steps, machine), steps, machine));
  if (Sides cut = cheapest_cut(steps, machine); std::ranges::count(candidates, cut, &Candidate::sides) == 0) {
    candidates.push_back(scored("split between them", std::move(cut), steps, machine));
  }

  Placement placement{.alternatives = alternatives_among(candidates, *machine.device)};
  placement.choice = choose(placement.alternatives, machine.workload);
  placement.why = comparison_of(candidates, expected_seconds(placement.alternatives, machine.workload));
  Candidate& taken = candidates[placement.choice.taken];
  assign_sides(steps, taken.sides);
  placement.waits_for_startup =
      taken.cost.startup > 0 || (!machine.device->is_open && std::ranges::any_of(taken.stages, &Stage::on_device));
  if (placement.waits_for_startup) {
    placement.stages_to_start = std::move(taken.stages);
  } else if (placement.choice.starts_ahead) {
    placement.stages_to_start = std::move(candidates[placement.choice.fastest].stages);
  }
  return placement;
}

}  // namespace

Placement place(Steps& steps, const Machine& machine) {
  Placement placement{.why = why_not_by_cost(machine)};
  if (placement.why.empty()) {
    placement = choose_by_cost(steps, machine);
  } else {
    assign_sides(steps, all_on(machine.prefers_device, steps, machine));
  }
  placement.uses_device =
      std::ranges::any_of(steps.all, [](const Step& step) { return step.is_needed() && step.on_device; });
  return placement;
}

std::string why_placed(const Steps& steps, const Step& step, const Placement& placement, const Machine& machine) {
  if (step.as<ExternalStep>() != nullptr) return "its pixels are there";
  if (!step.has_kernel) return "it has no kernel";
  if (machine.device && step.pin != Pin::none) return "it is pinned";
  const bool was_kept_off = machine.device && !step.on_device && is_too_large_for(*machine.device, steps, step);
  return was_kept_off ? "it is too large for the device" : placement.why;
}

}  // namespace kiln
