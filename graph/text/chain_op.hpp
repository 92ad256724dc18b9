#pragma once

#include <kiln/graph/graph.hpp>

#include <vector>

namespace kiln {

/// Given the parameters of the op `gegl`, the nodes of the chain in its string, as far as that can be read. Their
/// `rel` values are not worked out. For any other op there are none.
std::vector<Node> nodes_in_string(const Params& params);

}  // namespace kiln
