#include "engine/compute/area_computation.hpp"
#include "engine/compute/point_computation.hpp"
#include "engine/compute/repeat_computation.hpp"
#include "engine/pixels/wide_samples.hpp"
#include "graph/plan/fuse_points.hpp"
#include "graph/plan/passes.hpp"
#include "graph/plan/step_groups.hpp"

#include <map>

namespace kiln {
namespace {

/// Fuses the steps of a repeat's round, and describes the resulting stages as the passes of a Round.
Round round_of(const RepeatStep& repeat) {
  const Steps& steps = *repeat.round;
  Round round;
  for (const Step& step : steps.all) {
    if (step.as<ExternalStep>() == nullptr) break;
    round.images.push_back({repeat.needs(round.input_count++), step.outputs.front().format});
  }
  std::vector<std::size_t> first_image_of_stage;
  for (const Stage& stage : fuse(steps, false)) {
    if (stage.kind == StageKind::external) {
      first_image_of_stage.push_back(stage.outputs.front().external->number);
      continue;
    }
    first_image_of_stage.push_back(round.images.size());
    Round::Pass& pass =
        round.passes.emplace_back(Round::Pass{stage.computation, {}, round.images.size(), stage.outputs.size()});
    for (const auto& [from, bounds] : stage.inputs) {
      pass.inputs.push_back(
          {from ? std::optional{first_image_of_stage[from->owner] + from->output} : std::nullopt, bounds});
    }
    for (const StageOutput& output : stage.outputs) {
      if (output.external) round.result = round.images.size();
      round.images.push_back({output.region, output.format});
    }
  }
  return round;
}

/// The pixels that a step reduces. There are none unless it is a reduction.
Region covered_by(const Step& step) {
  if (const auto* reduce = step.as<ReduceStep>()) return reduce->shape.covered;
  if (const auto* summary = step.as<SummaryStep>()) return summary->shape.jobs.bounds;
  return {};
}

/// Makes a stage of each group of steps.
class Fuser {
public:
  Fuser(const Steps& steps, bool caches_tiles) : steps_(steps), groups_(steps, caches_tiles) {}

  Stages stages() && {
    for (const auto& [last, group] : groups_.groups()) {
      if (!stored_at_.contains({last, 0})) add_stage(last, group);
    }
    return std::move(stages_);
  }

private:
  void add_stage(std::size_t index, const StepGroups::Group& group) {
    const Step& step = steps_.all[index];
    Stage stage{.on_device = step.on_device,
                .nodes = nodes_of(group),
                .is_conversion = step.is_conversion && group.steps.size() == 1,
                .sweep = step.sweep,
                .waits_on_host = step.waits_on_host};

    if (const Region covered = covered_by(step); !covered.empty()) {
      stage.inputs.push_back({Port{stages_.size(), 0}, covered});
      stages_.push_back(accumulation_stage(step, covered));
    }
    stage.outputs.reserve(step.outputs.size());
    for (std::size_t output = 0; output < step.outputs.size(); ++output) add_output(stage, {index, output});

    if (const auto* external = step.as<ExternalStep>()) {
      stage.kind = StageKind::external;
      stage.changes = external->changes;
      stage.outputs.front().external = external->pixels;
      stage.outputs.front().region = stage.outputs.front().bounds;
    } else if (const auto* read = step.as<ReadStep>()) {
      stage.kind = StageKind::read;
      stage.read = *read;
    } else if (const auto* write = step.as<WriteStep>()) {
      stage.kind = StageKind::write;
      stage.write = *write;
      stage.inputs = inputs_of(step);
    } else if (const auto* values = step.as<ValuesStep>()) {
      stage.kind = StageKind::values;
      stage.values = *values;
      stage.inputs = inputs_of(step);
    } else if (const auto* reduce = step.as<ReduceStep>()) {
      stage.computation = reduction_result(reduce->shape);
    } else if (const auto* summary = step.as<SummaryStep>()) {
      stage.on_device = false;
      stage.computation = summary_result(summary->shape);
    } else if (const auto* repeat = step.as<RepeatStep>()) {
      stage.inputs = inputs_of(step);
      stage.computation = repeat_computation(round_of(*repeat), repeat->most_rounds);
    } else if (step.as<AreaStep>() != nullptr) {
      stage.inputs = inputs_of(step);
      stage.computation = area_computation(area_work(step, stage));
    } else {
      compute_points(stage, group);
    }
    stages_.push_back(std::move(stage));
  }

  std::vector<std::size_t> nodes_of(const StepGroups::Group& group) const {
    std::vector<std::size_t> nodes;
    if (group.area) nodes.push_back(steps_.all[*group.area].node);
    for (const std::size_t member : group.steps) {
      if (steps_.all[member].is_conversion && !nodes.empty()) continue;
      const std::size_t node = steps_.all[member].node;
      if (nodes.empty() || nodes.back() != node) nodes.push_back(node);
    }
    return nodes;
  }

  void add_output(Stage& stage, Port port) {
    const Port here{stages_.size(), stage.outputs.size()};
    StageOutput output{steps_.output(port)};
    stored_at_[port] = here;
    std::size_t last = port.owner;
    if (steps_.all[last].as<AreaStep>() != nullptr) {
      if (const auto copy = groups_.foldable_copy(port)) {
        last = *copy;
        output.format = steps_.output({last, 0}).format;
        output.key = steps_.output({last, 0}).key;
        stage.waits_on_host |= steps_.all[last].waits_on_host;
        stored_at_[{last, 0}] = here;
      }
    }
    output.external = steps_.all[last].destination;
    stage.outputs.push_back(std::move(output));
  }

  std::optional<Port> stored_at(Port port) const {
    const auto stored = stored_at_.find(port);
    return stored != stored_at_.end() ? std::optional{stored->second} : std::nullopt;
  }

  std::vector<StageInput> inputs_of(const Step& step) const {
    std::vector<StageInput> inputs;
    for (const StepInput& input : step.inputs)
      inputs.push_back({stored_at(input.from), steps_.output(input.from).bounds});
    return inputs;
  }

  /// It goes by the whole output, so that every region and tile uses the same kernel.
  static bool is_mirrored_once(const Step& step, std::size_t input, const Region& bounds) {
    if (step.inputs[input].edge != Edge::mirror || step.as<AreaStep>() == nullptr) return false;
    const Region with_reflections = bounds.grown(bounds.width, bounds.height, bounds.depth);
    return with_reflections.contains(step.needs(input, step.outputs.front().bounds, bounds));
  }

  std::vector<AreaInput> readings_of(const Step& step) const {
    std::vector<AreaInput> inputs;
    for (const StepInput& input : step.inputs) {
      if (input.is_summary) continue;
      const StepOutput& source = steps_.output(input.from);
      const std::optional<Format> bits = input.as_bits ? bits_as_floats(source.format) : std::nullopt;
      inputs.push_back({source.bounds, bits.value_or(source.format), bits.value_or(input.wanted), input.edge,
                        is_mirrored_once(step, inputs.size(), source.bounds)});
    }
    return inputs;
  }

  Stage accumulation_stage(const Step& step, const Region& covered) const {
    const auto* summary = step.as<SummaryStep>();
    const StepOutput state{
        .bounds = covered, .format = step.inputs.front().wanted, .region = covered, .is_object = summary != nullptr};
    return {.kind = StageKind::reduce,
            .inputs = inputs_of(step),
            .outputs = {{state}},
            .on_device = step.on_device,
            .nodes = {step.node},
            .computation = summary != nullptr ? summary_accumulation(summary->shape, readings_of(step))
                                              : accumulation(step.as<ReduceStep>()->shape, readings_of(step)),
            .sweep = step.sweep};
  }

  AreaWork area_work(const Step& step, const Stage& stage) const {
    const AreaStep& area = *step.as<AreaStep>();
    AreaWork work{.op = area.op, .jobs = area.jobs, .inputs = readings_of(step)};
    for (std::size_t i = 0; i < step.outputs.size(); ++i) {
      const Format& declared = step.outputs[i].format;
      const std::optional<Format> bits = area.writes_bits[i] ? bits_as_floats(declared) : std::nullopt;
      work.outputs.push_back({step.outputs[i].bounds, bits.value_or(declared.working(declared.light, declared.alpha)),
                              bits.value_or(stage.outputs[i].format)});
    }
    return work;
  }

  void compute_points(Stage& stage, const StepGroups::Group& group) const {
    FusedPoints fused = fuse_points(steps_, group.steps, group.area);
    if (group.area) {
      stage.inputs = inputs_of(steps_.all[*group.area]);
      AreaWork work = area_work(steps_.all[*group.area], stage);
      work.points = std::move(fused.program);
      stage.computation = area_computation(std::move(work));
    } else if (fused.only_converts) {
      const PixelProgram& program = fused.program.program();
      stage.computation =
          copy_computation(program.inputs().front().format, program.output_format(), fused.inputs.front().read);
    } else {
      stage.computation = point_computation(std::move(fused.program));
    }
    for (const auto& [from, read] : fused.inputs) stage.inputs.push_back({stored_at(from), read});
  }

  const Steps& steps_;
  StepGroups groups_;
  /// For each output of a step, the output of a stage that holds it.
  std::map<Port, Port> stored_at_;
  Stages stages_;
};

}  // namespace

Stages fuse(const Steps& steps, bool caches_tiles) { return Fuser{steps, caches_tiles}.stages(); }

}  // namespace kiln
