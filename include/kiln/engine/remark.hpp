#pragma once

#include <kiln/engine/op.hpp>

#include <string_view>

namespace kiln {

/// Tells the user of a choice that the op has made, as in "librsvg paints it". `kiln explain` prints the clause beside
/// the node. Unlike a warning, it is shown nowhere else.
KILN_API void add_remark(Expansion& node, std::string_view clause);

}  // namespace kiln
