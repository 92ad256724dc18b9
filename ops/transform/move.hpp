#pragma once

#include "ops/transform/matrix.hpp"

#include <kiln/engine/op.hpp>

namespace kiln::transform {

/// Adds a copy of an image, extended by `edge`, that is moved by whole pixels, flipped or turned by quarters, within
/// `bounds`. `to_source` leads from the result to the image, and must keep the grid. Samples are copied bit for bit.
Wire add_move(Expansion& node, const Wire& image, Edge edge, const Matrix& to_source, const Region& bounds);

}  // namespace kiln::transform
