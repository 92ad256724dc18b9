#include "graph/plan/steps.hpp"

namespace kiln {

Region RepeatStep::needs(std::size_t input) const {
  const StepOutput& image = round->output({input, 0});
  return input == 0 ? image.bounds : image.region;
}

const JobLayout* Step::jobs() const {
  if (const auto* area = as<AreaStep>()) return &area->jobs;
  if (const auto* summary = as<SummaryStep>()) return &summary->shape.jobs;
  return nullptr;
}

Region Step::needs(std::size_t input, const Region& part, const Region& input_bounds) const {
  if (inputs[input].is_summary || as<ValuesStep>() != nullptr) return input_bounds;
  if (const auto* area = as<AreaStep>())
    return area->op->needs(input, whole_along(uncut, part, outputs.front().bounds));
  if (const auto* summary = as<SummaryStep>()) {
    const Region& covered = summary->shape.jobs.bounds;
    return covered.empty() ? Region{} : summary->shape.op->needs(input, covered);
  }
  if (const auto* reduce = as<ReduceStep>()) return reduce->shape.covered;
  if (const auto* repeat = as<RepeatStep>()) return repeat->needs(input);
  return inputs[input].first_constant ? input_bounds : point_needs(part, input_bounds);
}

}  // namespace kiln
