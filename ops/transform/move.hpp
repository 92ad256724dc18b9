#pragma once

#include <kiln/engine/op.hpp>

namespace kiln::transform {

/// Adds a copy of an image, extended by `edge` and moved by whole pixels, within `bounds`. It keeps its format.
Wire add_move(Expansion& node, const Wire& image, Edge edge, std::int64_t x, std::int64_t y, const Region& bounds);

}  // namespace kiln::transform
