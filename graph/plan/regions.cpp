#include "engine/tiles/edges.hpp"
#include "graph/plan/passes.hpp"

namespace kiln {
namespace {

/// A stream yields its own tiles, or whole rows. If it cannot seek, its region is the whole image, and the schedule
/// stops reading after the last band that is needed.
Region streamed_region(const Stream& stream, const StepOutput& output) {
  const Region &bounds = output.bounds, &wanted = output.region;
  if (stream.tile_size()) return in_whole_tiles(wanted, *stream.tile_size(), bounds);
  return stream.seekable() ? Region{bounds.x, wanted.y, wanted.z, bounds.width, wanted.height, wanted.depth} : bounds;
}

/// A step computes all its outputs together, so their regions grow to match the largest, and along its uncut axes.
void align_outputs(Step& step) {
  std::vector<StepOutput>& outputs = step.outputs;
  StepOutput& first = outputs.front();
  for (const StepOutput& output : std::span{outputs}.subspan(1)) {
    first.region = enclosing(first.region, covering_in_proportion(output.region, first.bounds, output.bounds));
  }
  if (first.region.empty()) return;
  first.region = whole_along(step.uncut, first.region, first.bounds);
  for (StepOutput& output : outputs) output.region = in_proportion(first.region, first.bounds, output.bounds);
}

void find_regions_of_goals(Steps& steps) {
  for (Step& step : steps.all) {
    for (StepOutput& output : step.outputs) output.region = {};
  }
  for (const std::size_t goal : steps.goals) {
    StepOutput& output = steps.all[goal].outputs.front();
    output.region = output.bounds;
  }
  for (auto step = steps.all.rbegin(); step != steps.all.rend(); ++step) {
    align_outputs(*step);
    if (!step->is_needed()) continue;
    if (const auto* read = step->as<ReadStep>()) {
      step->outputs.front().region = streamed_region(*read->stream, step->outputs.front());
    }
    for (std::size_t i = 0; i < step->inputs.size(); ++i) {
      const StepInput& input = step->inputs[i];
      StepOutput& source = steps.all[input.from.owner].outputs[input.from.output];
      const Region footprint =
          edge_footprint(step->needs(i, step->outputs.front().region, source.bounds), source.bounds, input.edge);
      for (const FootprintPart& part : footprint_parts(footprint, source.bounds)) {
        source.region = enclosing(source.region, part.source);
      }
    }
  }
}

}  // namespace

void find_regions(Steps& steps) {
  find_regions_of_goals(steps);
  const std::size_t goals_before = steps.goals.size();
  for (std::size_t index = 0; index < steps.all.size(); ++index) {
    const Step& step = steps.all[index];
    const auto* values = step.as<ValuesStep>();
    if (values == nullptr || !values->is_reported || step.is_needed()) continue;
    if (!steps.output(step.inputs.front().from).region.empty()) steps.goals.push_back(index);
  }
  if (steps.goals.size() > goals_before) find_regions_of_goals(steps);
}

}  // namespace kiln
