#include "graph/run/explain.hpp"

#include <algorithm>

namespace kiln {
namespace {

std::vector<Explanation::Entry> explain_nodes(const Description& description, const Reporter& reporter,
                                              const Report& report, const Placement& placement,
                                              const Machine& machine) {
  // A node is on the device if any of its steps is, and that step then gives the reason.
  std::map<std::size_t, const Step*> deciding;
  for (const Step& step : description.steps.all) {
    if (step.is_needed() && !step.is_conversion && (!deciding.contains(step.node) || step.on_device))
      deciding[step.node] = &step;
  }
  std::vector<Explanation::Entry> entries;
  for (const auto& [index, described] : description.nodes) {
    const Report::Entry& entry = report.nodes[entries.size()];
    const auto why = [&](std::size_t node, std::size_t computed_by) -> std::string {
      if (entry.elided) return "it has nothing to compute";
      if (computed_by != node) return "it is the same as " + reporter.id_of(computed_by);
      if (!deciding.contains(node)) return "it was computed while planning, for an op that looks at its pixels";
      return why_placed(description.steps, *deciding.at(node), placement, machine);
    };
    entries.push_back({entry.id, entry.op, entry.device, described.remarks + why(index, described.computed_by)});
  }
  return entries;
}

Explanation::Stage explain_stage(const Stages& stages, const Stage& stage, const Reporter& reporter,
                                 const Machine& machine) {
  const StageOutput& output = stage.outputs.front();
  Explanation::Stage explained{.kind = to_string(stage.kind),
                               .device = reporter.side_name(stage.on_device),
                               .region = output.region,
                               .format = to_string(output.format),
                               .tile = extent_of(output.grid.tile(0)),
                               .spills = std::ranges::any_of(stage.outputs, &StageOutput::spills),
                               .seconds = stage_seconds(stages, stage, machine)};
  for (const std::size_t node : stage.nodes) explained.nodes.push_back(reporter.id_of(node));
  for (const StageInput& input : stage.inputs) {
    if (input.from) explained.inputs.push_back(input.from->owner);
  }
  return explained;
}

}  // namespace

Explanation explanation_of(const Description& description, Reporter& reporter, const Plan& plan) {
  const Machine& machine = plan.machine;
  const Report report = reporter.finish(description);
  const Cost cost = predict(plan.stages, machine);
  const std::uint64_t most_host_tiles = plan.schedule.peak.host > 0 ? plan.memory_limit.host : 0;
  Explanation explanation{.nodes = explain_nodes(description, reporter, report, plan.placement, machine),
                          .seconds = cost.running + cost.startup,
                          .startup_seconds = cost.startup,
                          .least_host_bytes = plan.schedule.peak.host + plan.gather_bytes_per_thread,
                          .most_host_bytes = most_host_tiles + plan.threads * plan.gather_bytes_per_thread,
                          .least_device_bytes = plan.schedule.peak.device,
                          .most_device_bytes = plan.schedule.peak.device > 0 ? plan.memory_limit.device : 0,
                          .warnings = report.warnings};
  for (const Stage& stage : plan.stages)
    explanation.stages.push_back(explain_stage(plan.stages, stage, reporter, machine));
  for (const Task& task : plan.schedule.tasks) ++explanation.stages[task.stage].tiles;
  return explanation;
}

}  // namespace kiln
