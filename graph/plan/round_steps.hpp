#pragma once

#include "graph/plan/steps.hpp"

namespace kiln {

/// Makes the step for a repeat, without its output. `state` is the index of its StateStep, and the last of the steps is
/// the copy that gives the next state. The steps from there on that depend on the state become the round, and are
/// closed to any other use. What they read from other steps is computed once, and becomes the inputs of the repeat.
Step close_round(Steps& steps, std::size_t state, Port start, std::int64_t most_rounds);

}  // namespace kiln
