#pragma once

#include "graph/plan/steps.hpp"

namespace kiln {

/// The boxes of one output that a region of a later one depends on. It goes backward as `find_regions` does, but keeps
/// apart boxes that lie apart, such as the two sides of an image that loops.
std::vector<Region> boxes_needed(const Steps& steps, Port source, Port result, const Region& region);

/// Whether an output depends on a source of which the caller holds less than all.
bool depends_on_gaps(const Steps& steps, Port result);

}  // namespace kiln
