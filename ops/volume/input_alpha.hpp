#pragma once

#include <kiln/engine/op.hpp>

namespace kiln::volume {

/// Gives a filtered image the alpha of the node's input, if that has any. This is for a filter such as a derivative,
/// whose own result would make whatever is opaque transparent. The filtered colours are weighted by alpha already, and
/// keep their numbers.
Wire with_input_alpha(Expansion& node, const Wire& filtered);

}  // namespace kiln::volume
