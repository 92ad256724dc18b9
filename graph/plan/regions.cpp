#include "engine/compute/point_computation.hpp"
#include "engine/tiles/edges.hpp"
#include "graph/plan/plan.hpp"

namespace kiln {
namespace {

/// A stream yields whole rows. If it cannot seek, its region is the whole image, and the schedule stops reading after
/// the last band that is needed.
Region streamed_region(const Stream& stream, const StepOutput& output) {
  const Region &bounds = output.bounds, &wanted = output.region;
  return stream.seekable() ? Region{bounds.x, wanted.y, wanted.z, bounds.width, wanted.height, wanted.depth} : bounds;
}

/// A step computes all its outputs together, so their regions grow to match the largest.
void align_outputs(std::vector<StepOutput>& outputs) {
  StepOutput& first = outputs.front();
  for (const StepOutput& output : std::span{outputs}.subspan(1)) {
    first.region = enclosing(first.region, covering_in_proportion(output.region, first.bounds, output.bounds));
  }
  if (first.region.empty()) return;
  for (StepOutput& output : outputs) output.region = in_proportion(first.region, first.bounds, output.bounds);
}

Region step_needs(const Step& step, std::size_t input, const Region& input_bounds) {
  const Region& region = step.outputs.front().region;
  if (const auto* area = step.as<AreaStep>()) return area->op->needs(input, region);
  return point_needs(region, input_bounds);
}

}  // namespace

void find_regions(Steps& steps) {
  for (const std::size_t goal : steps.goals) {
    StepOutput& output = steps.all[goal].outputs.front();
    output.region = output.bounds;
  }
  for (auto step = steps.all.rbegin(); step != steps.all.rend(); ++step) {
    align_outputs(step->outputs);
    if (!step->is_needed()) continue;
    if (const auto* read = step->as<ReadStep>()) {
      step->outputs.front().region = streamed_region(*read->stream, step->outputs.front());
    }
    for (std::size_t i = 0; i < step->inputs.size(); ++i) {
      const StepInput& input = step->inputs[i];
      StepOutput& source = steps.all[input.from.owner].outputs[input.from.output];
      const Region footprint = edge_footprint(step_needs(*step, i, source.bounds), source.bounds, input.edge);
      for (const FootprintPart& part : footprint_parts(footprint, source.bounds)) {
        source.region = enclosing(source.region, part.source);
      }
    }
  }
}

}  // namespace kiln
