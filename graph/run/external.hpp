#pragma once

#include "engine/opencl/device.hpp"
#include "graph/plan/stages.hpp"

#include <span>

// A plan depends on the size and format of the memory around it, but not on where that lies.

namespace kiln {

/// Points a plan at the pixels that the graph's sources have now, and at its destinations, by their numbers.
/// Throws Error on memory that is missing, or that the device cannot reach.
void bind_external(Stages& stages, const Dag& dag, std::span<const Tile> destinations, const Device* device);

/// Lets go of that memory, so that a plan that is kept holds no pixels.
void unbind_external(Stages& stages);

/// Whether writing to the one might change the other.
bool may_overlap(const ExternalPixels& a, const ExternalPixels& b);

}  // namespace kiln
