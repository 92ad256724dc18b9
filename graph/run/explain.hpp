#pragma once

#include "graph/plan/place.hpp"
#include "graph/run/reporter.hpp"

#include <kiln/graph/explanation.hpp>

namespace kiln {

/// A plan in the terms of the graph that it is for.
Explanation explanation_of(const Description& description, const Reporter& reporter, const Placement& placement,
                           const Plan& plan, const Machine& machine);

}  // namespace kiln
