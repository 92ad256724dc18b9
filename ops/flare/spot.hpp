#pragma once

#include "ops/pattern/canvas.hpp"

#include <kiln/engine/op.hpp>

namespace kiln::flare {

/// Where a light lies, in pixels from the corner of the node's input.
struct Spot {
  double x = 0, y = 0;
};

/// From two parameters that are shares of the input's width and height. Throws Error if the input has no size.
inline Spot spot_of(const Expansion& node, const char* x_share, const char* y_share) {
  const Region& bounds = node.input().bounds();
  if (!bounds.bounded()) throw Error("the input is unbounded, so it has no size: crop it first");
  return {pattern::limited(node.params().number(x_share) * static_cast<double>(bounds.width)),
          pattern::limited(node.params().number(y_share) * static_cast<double>(bounds.height))};
}

}  // namespace kiln::flare
