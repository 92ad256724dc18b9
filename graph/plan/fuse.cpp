#include "engine/compute/area_computation.hpp"
#include "engine/compute/point_computation.hpp"
#include "graph/plan/fuse_points.hpp"
#include "graph/plan/plan.hpp"

#include <algorithm>
#include <map>

namespace kiln {
namespace {

// Beyond these limits a kernel is slow to build or has too many arguments, and storing one more image costs little.
constexpr std::size_t most_fused_steps = 64;
constexpr std::size_t most_fused_inputs = 8;

bool stores_plain_floats(const StepOutput& output) { return output.format.type == SampleType::f32; }

/// Sorts the steps into groups, going backward from the goals, and then makes a stage of each group.
class Fuser {
public:
  Fuser(const Steps& steps, bool caches_tiles)
      : steps_(steps), caches_tiles_(caches_tiles), last_of_group_(steps.all.size()) {
    for (std::size_t index = 0; index < steps.all.size(); ++index) {
      if (!steps.all[index].is_needed()) continue;
      for (const StepInput& input : steps.all[index].inputs) readers_[input.from].push_back(index);
    }
    for (std::size_t index = steps.all.size(); index-- > 0;) {
      if (steps.all[index].is_needed()) join_group(index);
    }
  }

  Stages stages() && {
    for (const auto& [last, group] : groups_) {
      if (!stored_at_.contains({last, 0})) add_stage(last, group);
    }
    return std::move(stages_);
  }

private:
  /// Steps that become one stage, and how many images they read from outside. Only the last step's output is stored.
  struct Group {
    std::vector<std::size_t> steps;
    std::size_t inputs = 0;
  };

  void join_group(std::size_t index) {
    const std::size_t inputs = steps_.all[index].inputs.size();
    const bool fuses = fuses_into_readers(index);
    last_of_group_[index] = fuses ? last_of_group_[readers_.at({index, 0}).front()] : index;
    Group& group = groups_[last_of_group_[index]];
    group.steps.insert(group.steps.begin(), index);
    group.inputs = group.inputs + inputs - (fuses ? 1 : 0);
  }

  bool fuses_into_readers(std::size_t index) const {
    const Step& step = steps_.all[index];
    const auto readers = readers_.find({index, 0});
    if (step.as<PointStep>() == nullptr || readers == readers_.end()) return false;
    // Storing in a narrower type rounds, and that is part of the result.
    const StepOutput& output = step.outputs.front();
    if (!stores_plain_floats(output) && !steps_.keeps_format(step)) return false;

    const std::size_t last = last_of_group_[readers->second.front()];
    const Group& group = groups_.at(last);
    const bool group_is_full =
        group.steps.size() >= most_fused_steps || group.inputs + step.inputs.size() > most_fused_inputs;
    if (group_is_full) return false;
    // A slice of a volume that repeats along z must be computed at its own z.
    const Region& region = steps_.output({last, 0}).region;
    if (!step.inputs.empty() && point_needs(region, output.bounds) != region) return false;
    return std::ranges::all_of(readers->second, [&](std::size_t reader) {
      const Step& other = steps_.all[reader];
      return can_absorb(other) && other.on_device == step.on_device && last_of_group_[reader] == last;
    });
  }

  bool can_absorb(const Step& reader) const {
    return reader.as<PointStep>() != nullptr && !(caches_tiles_ && reader.is_conversion);
  }

  /// A copy step that an area step can absorb, by storing this output as the copy would. The copy must take the whole
  /// output, and may change the format only if it is the only reader.
  std::optional<std::size_t> foldable_copy(Port port) const {
    const auto readers = readers_.find(port);
    if (readers == readers_.end()) return std::nullopt;
    const bool may_convert = readers->second.size() == 1 && stores_plain_floats(steps_.output(port));
    const auto found = std::ranges::find_if(readers->second, [&](std::size_t index) {
      const Step& copy = steps_.all[index];
      if (!copy.is_copy() || !can_absorb(copy) || last_of_group_[index] != index) return false;
      const bool is_on_same_side = copy.on_device == steps_.all[port.owner].on_device;
      const bool takes_all = copy.outputs.front().region == steps_.output(port).region;
      return is_on_same_side && takes_all && (may_convert || steps_.keeps_format(copy));
    });
    return found != readers->second.end() ? std::optional{*found} : std::nullopt;
  }

  void add_stage(std::size_t index, const Group& group) {
    const Step& step = steps_.all[index];
    Stage stage{.on_device = step.on_device, .is_conversion = step.is_conversion && group.steps.size() == 1};
    for (const std::size_t member : group.steps) {
      if (steps_.all[member].is_conversion && !stage.nodes.empty()) continue;
      const std::size_t node = steps_.all[member].node;
      if (stage.nodes.empty() || stage.nodes.back() != node) stage.nodes.push_back(node);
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
      stage.inputs.push_back(input_from(step.inputs.front().from));
    } else if (step.as<AreaStep>() != nullptr) {
      compute_area(stage, step);
    } else {
      compute_points(stage, group);
    }
    stages_.push_back(std::move(stage));
  }

  void add_output(Stage& stage, Port port) {
    const Port here{stages_.size(), stage.outputs.size()};
    StageOutput output{steps_.output(port)};
    stored_at_[port] = here;
    std::size_t last = port.owner;
    if (steps_.all[last].as<AreaStep>() != nullptr) {
      if (const auto copy = foldable_copy(port)) {
        last = *copy;
        output.format = steps_.output({last, 0}).format;
        output.key = steps_.output({last, 0}).key;
        stored_at_[{last, 0}] = here;
      }
    }
    output.external = steps_.all[last].destination;
    stage.outputs.push_back(std::move(output));
  }

  StageInput input_from(Port port) const {
    const auto stored = stored_at_.find(port);
    return {stored != stored_at_.end() ? std::optional{stored->second} : std::nullopt, steps_.output(port).bounds};
  }

  void compute_area(Stage& stage, const Step& step) const {
    const AreaStep& area = *step.as<AreaStep>();
    const auto seen_as = [&](const Format& format) { return area.moved_as.value_or(format); };
    std::vector<AreaInput> inputs;
    for (const StepInput& input : step.inputs) {
      const StepOutput& source = steps_.output(input.from);
      inputs.push_back({source.bounds, seen_as(source.format), seen_as(input.wanted), input.edge});
      stage.inputs.push_back(input_from(input.from));
    }
    std::vector<AreaOutput> outputs;
    outputs.reserve(step.outputs.size());
    for (std::size_t i = 0; i < step.outputs.size(); ++i) {
      const Format& declared = step.outputs[i].format;
      outputs.push_back({step.outputs[i].bounds, seen_as(declared.working(declared.light, declared.alpha)),
                         seen_as(stage.outputs[i].format)});
    }
    stage.computation = area_computation(area.op, std::move(inputs), std::move(outputs),
                                         {area.volumetric, area.work, area.device_scratch_bytes});
  }

  void compute_points(Stage& stage, const Group& group) const {
    FusedPoints fused = fuse_points(steps_, group.steps);
    for (const auto& [from, read] : fused.inputs) stage.inputs.push_back({input_from(from).from, read});
    stage.computation = std::move(fused.computation);
  }

  const Steps& steps_;
  bool caches_tiles_;
  std::map<Port, std::vector<std::size_t>> readers_;
  std::vector<std::size_t> last_of_group_;
  std::map<std::size_t, Group> groups_;
  /// For each output of a step, the output of a stage that holds it.
  std::map<Port, Port> stored_at_;
  Stages stages_;
};

}  // namespace

Stages fuse(const Steps& steps, bool caches_tiles) { return Fuser{steps, caches_tiles}.stages(); }

}  // namespace kiln
