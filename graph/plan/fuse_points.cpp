#include "graph/plan/fuse_points.hpp"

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
  PointProgramWriter(const Steps& steps, std::span<const std::size_t> members, std::optional<Format> moved_as)
      : steps_(steps), region_(steps.output({members.back(), 0}).region), moved_as_(std::move(moved_as)) {
    // If a later step crops this one, its region is smaller than the group's, and only that much of its input exists.
    for (const std::size_t index : members) {
      for (const StepInput& input : steps.all[index].inputs) {
        const Region& bounds = steps.output(input.from).bounds;
        Region& read = regions_read_[input.from];
        read = enclosing(read, intersection(bounds, point_needs(steps.output({index, 0}).region, bounds)));
      }
    }
  }

  /// Makes the floats that an area step computes the program's first image.
  void start_from(std::size_t area) {
    const Format& declared = steps_.output({area, 0}).format;
    const Format floats = declared.working(declared.light, declared.alpha);
    computed_[area] = program_.read(floats, floats);
    image_bounds_.push_back(region_);
  }

  void add(std::size_t index) {
    const Step& step = steps_.all[index];
    std::vector<PlaneSet> inputs;
    for (const StepInput& input : step.inputs) {
      if (!input.first_constant) inputs.push_back(planes_of(input));
    }
    for (const StepInput& input : step.inputs) {
      if (input.first_constant) add_computed_constants(input);
    }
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
    program_.write(computed_.at(last), seen_as(steps_.output({last, 0}).format));
    images_.insert(images_.end(), constant_images_.begin(), constant_images_.end());
    return {{std::move(program_), std::move(image_bounds_), std::move(computed_constants_)},
            std::move(images_),
            only_copies_ && conversions_ <= 1};
  }

private:
  /// An output that the program has read or converted already, for steps that want it alike.
  struct KnownImage {
    Format wanted;
    PlaneSet planes;
  };

  Format seen_as(const Format& format) const { return moved_as_.value_or(format); }

  /// The constants of the step that reads them must be the next that the program gets.
  void add_computed_constants(const StepInput& input) {
    const StepOutput& source = steps_.output(input.from);
    computed_constants_.push_back({source.bounds, source.format, program_.constants().size() + *input.first_constant});
    constant_images_.push_back({input.from, source.bounds});
  }

  PlaneSet planes_of(const StepInput& input) {
    const StepOutput& source = steps_.output(input.from);
    const Format wanted = seen_as(input.wanted);
    std::vector<KnownImage>& known = known_[input.from];
    const auto same = std::ranges::find(known, wanted, &KnownImage::wanted);
    if (same != known.end()) return same->planes;

    const auto fused = computed_.find(input.from.owner);
    if (fused == computed_.end()) {
      images_.push_back({input.from, regions_read_.at(input.from)});
      image_bounds_.push_back(images_.back().read);
    }
    const PlaneSet planes = fused != computed_.end() ? program_.convert(fused->second, wanted)
                                                     : program_.read(seen_as(source.format), wanted);
    return known.emplace_back(KnownImage{wanted, zero_outside(source.bounds, planes)}).planes;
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
  std::map<Port, Region> regions_read_;
  std::map<Port, std::vector<KnownImage>> known_;
  std::vector<FusedPoints::Input> images_, constant_images_;
  std::vector<Region> image_bounds_;
  std::vector<ComputedConstants> computed_constants_;
  bool only_copies_ = true;
  int conversions_ = 0;
};

}  // namespace

FusedPoints fuse_points(const Steps& steps, std::span<const std::size_t> members, std::optional<std::size_t> area) {
  const StepOutput& result = steps.output({members.back(), 0});
  const bool only_moves =
      std::ranges::all_of(members, [&](std::size_t index) { return steps.keeps_format(steps.all[index]); });
  PointProgramWriter writer{steps, members, only_moves ? bits_as_floats(result.format) : std::nullopt};
  if (area) writer.start_from(*area);
  for (const std::size_t index : members) writer.add(index);
  return std::move(writer).finish(members.back());
}

}  // namespace kiln
