#pragma once

#include "graph/plan/steps.hpp"

namespace kiln {

/// The boxes of one output that a region of a later one depends on. It goes backward as `find_regions` does, but keeps
/// apart boxes that lie apart, such as the two sides of an image that loops.
std::vector<Region> boxes_needed(const Steps& steps, Port source, Port result, const Region& region);

/// A copy of some goals and of only the steps that they depend on.
Steps steps_needed(const Steps& steps, std::span<const std::size_t> goals);

}  // namespace kiln
