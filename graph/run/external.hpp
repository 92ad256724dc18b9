#pragma once

#include "engine/opencl/device.hpp"
#include "graph/plan/stages.hpp"

#include <span>

// External memory is the caller's: the pixels of sources, and destinations. A plan depends on its size and format but
// not on its address, so one plan can be bound to new memory for each run.

namespace kiln {

/// Points a plan at the pixels that the graph's sources have now, and at its destinations, by their numbers.
/// Throws Error on memory that is missing, or that the device cannot reach.
void bind_external(Stages& stages, const Dag& dag, std::span<const Tile> destinations, const Device* device);

/// Releases that memory, so that a plan that is kept holds no pixels.
void unbind_external(Stages& stages);

/// Whether writing to the one might change the other.
bool may_overlap(const ExternalPixels& a, const ExternalPixels& b);

}  // namespace kiln
