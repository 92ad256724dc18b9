#pragma once

#include "graph/plan/steps.hpp"

namespace kiln {

/// Sorts the reductions that are needed into sweeps, sets their `Step::sweep`, and returns how many sweeps there are.
///
/// A sweep holds reductions that share some of the steps before them, and do not wait for each other. They go over
/// their images together, so that those steps stream. Each sweep comes after those whose results it reads.
std::size_t number_sweeps(Steps& steps);

}  // namespace kiln
