#include "graph/plan/step_groups.hpp"

#include "engine/compute/fused_program.hpp"

#include <algorithm>

namespace kiln {
namespace {

// Beyond these limits a kernel is slow to build or has too many arguments, and storing one more image costs little.
constexpr std::size_t most_fused_steps = 1024, most_fused_images = 8;
constexpr double most_fused_operations = 8192;

// A tuned kernel calls store() in unrolled loops, and has few registers and arguments to spare. So it takes in only a
// short program. A longer one is limited by its arithmetic, and would gain little anyway.
constexpr std::size_t most_images_in_store = 3;
constexpr double most_operations_in_store = 256;

bool stores_plain_floats(const StepOutput& output) { return output.format.type == SampleType::f32; }

/// Roughly what a pixel of a point step costs, with the tone curves that its inputs go through.
double operations_of(const Steps& steps, const Step& step) {
  constexpr double per_curve = 30;
  const PointStep& point = *step.as<PointStep>();
  if (point.formula == nullptr) return 0;
  const int calls = point.formula->per_channel ? step.outputs.front().format.colours : 1;
  double operations = calls * operations_in(*point.formula, point.constants);
  for (const StepInput& input : step.inputs) {
    if (input.wanted.light != steps.output(input.from).format.light) operations += per_curve * input.wanted.colours;
  }
  return operations;
}

/// The images that a group reads once it has taken in a step.
std::vector<std::pair<Port, Format>> images_with(std::vector<std::pair<Port, Format>> images, const Steps& steps,
                                                 std::size_t index) {
  std::erase_if(images, [&](const auto& image) { return image.first.owner == index; });
  for (const StepInput& input : steps.all[index].inputs) {
    const std::pair image{input.from, input.wanted};
    if (!input.first_constant && std::ranges::find(images, image) == images.end()) images.push_back(image);
  }
  return images;
}

}  // namespace

StepGroups::StepGroups(const Steps& steps, bool caches_tiles)
    : steps_(steps),
      caches_tiles_(caches_tiles),
      is_read_as_constants_(steps.all.size()),
      is_limited_(steps.all.size()),
      last_of_group_(steps.all.size()) {
  for (std::size_t index = 0; index < steps.all.size(); ++index) {
    if (!steps.all[index].is_needed()) continue;
    for (const StepInput& input : steps.all[index].inputs) {
      readers_[input.from].push_back(index);
      if (input.first_constant) is_read_as_constants_[input.from.owner] = true;
    }
  }
  // While a group grows, it counts the results of steps that it has yet to take in among its images. A long formula
  // has many of those, so the limit is applied only to groups that pass it in the end.
  form_groups();
  if (mark_groups_with_too_many_images()) form_groups();

  // With a cache, an area step's result is kept, so that a change to the point ops after it does not redo it.
  if (caches_tiles) return;
  for (auto& [last, group] : groups_) {
    group.area = area_before(last, group);
    if (group.area) groups_.erase(*group.area);
  }
}

std::optional<std::size_t> StepGroups::foldable_copy(Port port) const {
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

/// Goes backward from the goals, so that each step finds its readers in their groups.
void StepGroups::form_groups() {
  groups_.clear();
  for (std::size_t index = steps_.all.size(); index-- > 0;) {
    if (steps_.all[index].is_needed()) join_group(index);
  }
  for (auto& [last, group] : groups_) std::ranges::reverse(group.steps);
}

void StepGroups::join_group(std::size_t index) {
  last_of_group_[index] = fuses_into_readers(index) ? last_of_group_[readers_.at({index, 0}).front()] : index;
  Group& group = groups_[last_of_group_[index]];
  group.steps.push_back(index);
  const auto* point = steps_.all[index].as<PointStep>();
  if (point == nullptr) return;
  group.images = images_with(std::move(group.images), steps_, index);
  group.operations += operations_of(steps_, steps_.all[index]);
}

bool StepGroups::fuses_into_readers(std::size_t index) const {
  const Step& step = steps_.all[index];
  const auto readers = readers_.find({index, 0});
  if (step.as<PointStep>() == nullptr || readers == readers_.end()) return false;
  // Storing in a narrower type rounds, and that is part of the result.
  const StepOutput& output = step.outputs.front();
  if (!stores_plain_floats(output) && !steps_.keeps_format(step)) return false;

  const std::size_t last = last_of_group_[readers->second.front()];
  const Group& group = groups_.at(last);
  if (group.steps.size() >= most_fused_steps || group.operations >= most_fused_operations) return false;
  const bool is_limited = is_limited_[index] || is_limited_[last];
  if (is_limited && images_with(group.images, steps_, index).size() > most_fused_images) return false;
  // A picture that a volume reads repeats along z. Its inputs must be read at its own z, not at that of the group.
  const Region& region = steps_.output({last, 0}).region;
  if (!step.inputs.empty() && point_needs(region, output.bounds) != region) return false;
  return is_read_only_by_group({index, 0}, last);
}

/// Whether only the point steps of one group read an output, pixel by pixel and on its own side.
bool StepGroups::is_read_only_by_group(Port port, std::size_t last) const {
  return !is_read_as_constants_[port.owner] && std::ranges::all_of(readers_.at(port), [&](std::size_t index) {
    const Step& reader = steps_.all[index];
    return can_absorb(reader) && reader.on_device == steps_.all[port.owner].on_device && last_of_group_[index] == last;
  });
}

bool StepGroups::can_absorb(const Step& reader) const {
  // A step that is not cached, such as a conversion for the caller, would keep those before it out of the cache too.
  return reader.as<PointStep>() != nullptr && !(caches_tiles_ && reader.outputs.front().key == 0);
}

/// Returns whether there is such a group.
bool StepGroups::mark_groups_with_too_many_images() {
  bool any = false;
  for (const auto& [last, group] : groups_) {
    if (group.images.size() <= most_fused_images) continue;
    for (const std::size_t index : group.steps) is_limited_[index] = true;
    any = true;
  }
  return any;
}

/// The latest area step that can store its output through a group.
std::optional<std::size_t> StepGroups::area_before(std::size_t last, const Group& group) const {
  const bool has_formula = group.operations > 0;
  if (!has_formula || group.operations > most_operations_in_store || group.images.size() > most_images_in_store) {
    return std::nullopt;
  }
  std::optional<std::size_t> latest;
  for (const auto& [port, wanted] : group.images) {
    const Step& step = steps_.all[port.owner];
    if (step.as<AreaStep>() == nullptr || step.outputs.size() > 1) continue;
    const StepOutput& output = step.outputs.front();
    const bool has_same_pixels = stores_plain_floats(output) && output.region == steps_.output({last, 0}).region;
    if (has_same_pixels && is_read_only_by_group(port, last)) latest = std::max(latest.value_or(0), port.owner);
  }
  return latest;
}

}  // namespace kiln
