#include "graph/plan/fuse_points.hpp"

#include "engine/compute/point_computation.hpp"
#include "engine/pixels/wide_samples.hpp"

#include <algorithm>
#include <map>

namespace kiln {
namespace {

/// Builds the PixelProgram of a group of point steps, one step at a time.
class PointProgramWriter {
public:
  /// `moved_as` is set when every step is a copy in one format. The program then moves the bits as floats of that
  /// format.
  PointProgramWriter(const Steps& steps, const Region& region, std::optional<Format> moved_as)
      : steps_(steps), region_(region), moved_as_(std::move(moved_as)) {}

  void add(std::size_t index) {
    const Step& step = steps_.all[index];
    std::vector<PlaneSet> inputs;
    for (const StepInput& input : step.inputs) inputs.push_back(planes_of(input, step.outputs.front().region));
    const PointStep& point = *step.as<PointStep>();
    if (step.is_copy()) {
      computed_[index] = inputs.front();
      conversions_ += steps_.keeps_format(step) ? 0 : 1;
    } else {
      computed_[index] = program_.apply(*point.formula, inputs, point.constants, step.outputs.front().format);
      only_copies_ = false;
    }
  }

  FusedPoints finish(std::size_t last) && {
    const Format stored = seen_as(steps_.output({last, 0}).format);
    if (only_copies_ && conversions_ <= 1) {
      return {copy_computation(program_.inputs().front().format, stored, input_bounds_.front()), inputs_};
    }
    program_.write(computed_.at(last), stored);
    return {point_computation(std::move(program_), input_bounds_), inputs_};
  }

private:
  Format seen_as(const Format& format) const { return moved_as_.value_or(format); }

  PlaneSet planes_of(const StepInput& input, const Region& reader_region) {
    const StepOutput& source = steps_.output(input.from);
    const Format wanted = seen_as(input.wanted);
    const auto fused = computed_.find(input.from.owner);
    if (fused != computed_.end()) return zero_outside(source.bounds, program_.convert(fused->second, wanted));
    // If a later step crops this one, its region is smaller than the group's, and only that much of its input exists.
    const Region read = intersection(source.bounds, point_needs(reader_region, source.bounds));
    inputs_.push_back({input.from, read});
    input_bounds_.push_back(read);
    return zero_outside(source.bounds, program_.read(seen_as(source.format), wanted));
  }

  PlaneSet zero_outside(Region bounds, const PlaneSet& planes) {
    if (bounds.depth == 1) {
      bounds.z = region_.z;
      bounds.depth = region_.depth;
    }
    if (bounds.contains(region_)) return planes;
    only_copies_ = false;
    return program_.mask(planes, bounds);
  }

  const Steps& steps_;
  Region region_;
  std::optional<Format> moved_as_;
  PixelProgram program_;
  std::map<std::size_t, PlaneSet> computed_;
  std::vector<FusedPoints::Input> inputs_;
  std::vector<Region> input_bounds_;
  bool only_copies_ = true;
  int conversions_ = 0;
};

}  // namespace

FusedPoints fuse_points(const Steps& steps, std::span<const std::size_t> members) {
  const StepOutput& result = steps.output({members.back(), 0});
  const bool only_moves =
      std::ranges::all_of(members, [&](std::size_t index) { return steps.keeps_format(steps.all[index]); });
  PointProgramWriter writer{steps, result.region, only_moves ? bits_as_floats(result.format) : std::nullopt};
  for (const std::size_t index : members) writer.add(index);
  return std::move(writer).finish(members.back());
}

}  // namespace kiln
