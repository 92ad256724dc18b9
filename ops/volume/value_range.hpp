#pragma once

#include <kiln/engine/op.hpp>

#include <limits>

namespace kiln::volume {

/// When there are no values, `low` is above `high`.
struct ValueRange {
  float low = std::numeric_limits<float>::max(), high = std::numeric_limits<float>::lowest();
};

/// The least and greatest finite values in any channel but alpha of a bounded image. It takes a pass of its own.
ValueRange value_range(Expansion& node, const Reading& image);

}  // namespace kiln::volume
