#pragma once

#include "ops/expression/layout.hpp"

namespace kiln::expression {

/// Adds a small point step for each operation of the formulas, and returns the result. The engine fuses the steps into
/// one pass or kernel. Which steps there are never depends on the value of a number, so neither does that kernel.
Wire add_steps(Expansion& node, const Layout& layout, const std::vector<Postfix>& formulas);

}  // namespace kiln::expression
