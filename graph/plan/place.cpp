#include "graph/plan/place.hpp"

#include "engine/compute/repeat_computation.hpp"
#include "engine/pixels/program.hpp"
#include "graph/plan/min_cut.hpp"
#include "graph/plan/passes.hpp"

#include <fmt/format.h>
#include <kiln/engine/formula.hpp>

#include <algorithm>
#include <cmath>
#include <map>

namespace kiln {
namespace {

/// For each step, whether it is on the device.
using Sides = std::vector<bool>;

/// Whether a step must be on the device (true) or on the CPU (false). Nothing if the planner may choose.
std::optional<bool> fixed_side(const Step& step, const Machine& machine) {
  if (const auto* external = step.as<ExternalStep>()) return external->pixels.on_device;
  if (!step.has_kernel || !machine.device) return false;
  if (step.pin != Pin::none && !step.is_conversion) return step.pin == Pin::opencl;
  return std::nullopt;
}

/// Puts every step that may go either way on one side. A conversion for a writer stays with the step that it converts.
Sides all_on(bool device, const Steps& steps, const Machine& machine) {
  Sides sides;
  for (const Step& step : steps.all) {
    sides.push_back(
        fixed_side(step, machine).value_or(step.is_conversion ? sides[step.inputs.front().from.owner] : device));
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
  const StepOutput& first = step.outputs.front();
  const double samples = first.needed_bytes() / size_of(first.format.type);
  if (step.as<PointStep>() == nullptr) {
    double bytes = 0;
    for (const StepOutput& output : step.outputs) bytes += output.needed_bytes();
    for (const StepInput& input : step.inputs) bytes += steps.output(input.from).needed_bytes();
    const auto* reduce = step.as<ReduceStep>();
    const double operations = reduce != nullptr ? volume_of(reduce->shape.covered) * reduce->shape.work()
                                                : samples * step.as<AreaStep>()->work;
    return compute_seconds(bytes, operations, on_device, machine);
  }
  // A point step will most likely be fused, and then moves no bytes and needs no launch.
  const Formula* formula = step.as<PointStep>()->formula;
  const double work = formula == nullptr ? 1
                                         : operations_in(*formula, step.as<PointStep>()->constants) /
                                               (formula->per_channel ? 1 : first.format.channels());
  return samples * work / (on_device ? machine.device->rates : machine.cpu).operations;
}

double step_seconds(const Steps& steps, const Step& step, bool on_device, const Machine& machine) {
  const std::optional<bool> fixed = fixed_side(step, machine);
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
      if (step.is_needed()) readers[input.from].push_back(problem.items.size());
    }
    problem.items.push_back(item);
  }
  for (auto& [port, members] : readers) {
    members.push_back(port.owner);
    problem.ties.push_back({members, transfer_seconds(steps.output(port).needed_bytes(), machine)});
  }
  Sides sides = cheapest_split(problem);
  for (std::size_t i = 0; i < sides.size(); ++i) sides[i] = fixed_side(steps.all[i], machine).value_or(sides[i]);
  return sides;
}

void assign_sides(Steps& steps, const Sides& sides) {
  for (std::size_t i = 0; i < sides.size(); ++i) steps.all[i].on_device = sides[i];
}

/// One way to place all the steps, with its predicted cost.
struct Candidate {
  const char* name;
  Sides sides;
  Cost cost;
};

Candidate scored(const char* name, Sides sides, Steps& steps, const Machine& machine) {
  assign_sides(steps, sides);
  return {name, std::move(sides), predict(add_transfers(fuse(steps, machine.caches_tiles)), machine)};
}

std::string milliseconds(double seconds) {
  return fmt::format(seconds < 0.1 ? fmt::runtime("{:.2g} ms") : fmt::runtime("{:.0f} ms"), seconds * 1e3);
}

/// The reason why costs play no part in the placement on this machine. It is empty if they do.
std::string why_not_by_cost(const Machine& machine) {
  if (!machine.device) return "no OpenCL device is in use";
  if (machine.prefers_device) return "OpenCL was asked for";
  if (!machine.device->is_accelerator) return "the only OpenCL driver runs on the CPU";
  if (machine.device->opening_bytes > machine.host_budget)
    return "the OpenCL driver alone would pass the memory budget";
  return {};
}

Placement choose_by_cost(Steps& steps, const Machine& machine) {
  // The model is rough, and the CPU has fewer surprises, so the device must win by this factor.
  constexpr double device_margin = 1.05;
  // A job that takes less than this many launches is too short for the device to win.
  constexpr double least_launches_to_gain = 10;
  const auto total = [&](const Cost& cost) {
    return cost.running + std::max(cost.startup - machine.forgone_seconds, 0.0);
  };

  const Candidate cpu = scored("on the CPU", all_on(false, steps, machine), steps, machine);
  const bool is_short = cpu.cost.running < least_launches_to_gain * machine.device->launch_seconds;
  if (is_short && cpu.cost.startup == 0) {
    return {.why = fmt::format("the whole job takes {} on the CPU", milliseconds(cpu.cost.running))};
  }
  std::vector<Candidate> others{scored("on the device", all_on(true, steps, machine), steps, machine)};
  if (Sides cut = cheapest_cut(steps, machine); cut != cpu.sides && cut != others.front().sides) {
    others.push_back(scored("split between them", std::move(cut), steps, machine));
  }

  Placement placement{
      .why = fmt::format("the job takes {} {}", milliseconds(cpu.cost.running + cpu.cost.startup), cpu.name)};
  const Candidate* best = &cpu;
  double fastest = cpu.cost.running;
  for (const Candidate& other : others) {
    placement.why += fmt::format(", {} {}", milliseconds(other.cost.running), other.name);
    if (other.cost.startup > 0) placement.why += fmt::format(" after {} of start-up", milliseconds(other.cost.startup));
    if (total(other.cost) * (best == &cpu ? device_margin : 1) < total(best->cost)) best = &other;
    fastest = std::min(fastest, other.cost.running * device_margin);
  }
  placement.forgone_seconds = std::max(best->cost.running - fastest, 0.0);
  assign_sides(steps, best->sides);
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

std::string why_placed(const Step& step, const Placement& placement, const Machine& machine) {
  if (step.as<ExternalStep>() != nullptr) return "its pixels are there";
  if (!step.has_kernel) return "it has no kernel";
  return machine.device && step.pin != Pin::none ? "it is pinned" : placement.why;
}

}  // namespace kiln
