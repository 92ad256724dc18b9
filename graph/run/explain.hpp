#pragma once

#include "graph/run/reporter.hpp"

#include <kiln/graph/explanation.hpp>

namespace kiln {

/// Describes a plan for the user, in terms of the graph's nodes.
Explanation explanation_of(const Description& description, Reporter& reporter, const Plan& plan);

}  // namespace kiln
