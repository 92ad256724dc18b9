#pragma once

#include <kiln/engine/op.hpp>

namespace kiln::histogram {

/// Reports a summary that holds a ValueTable as the node's values, and returns them as `computed_constants` for a
/// formula. There are `count` of those, at most four: the table's values, column after column, and then zeros.
///
/// Each is rounded down to a float, so a sample is above the constant exactly if it is above the value.
Wire add_found_values(Expansion& node, const Summary& table, int count);

}  // namespace kiln::histogram
