#pragma once

#include "graph/plan/steps.hpp"

namespace kiln {

/// The boxes of `source` that a region of `result` depends on. It goes backward as `find_regions` does, but does not
/// merge boxes that lie apart, such as the two sides of an image that loops.
std::vector<Region> boxes_needed(const Steps& steps, Port source, Port result, const Region& region);

/// A copy of some goals and of only the steps that they depend on.
Steps steps_needed(const Steps& steps, std::span<const std::size_t> goals);

/// The first step between a source and a result that has an uncut axis, as reductions and repeats do. It may be null.
const Step* first_uncut_step(const Steps& steps, Port source, Port result);

}  // namespace kiln
