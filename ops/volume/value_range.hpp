#pragma once

#include <kiln/engine/op.hpp>

#include <limits>
#include <vector>

namespace kiln::volume {

/// When there are no values, `low` is above `high`.
struct ValueRange {
  float low = std::numeric_limits<float>::max(), high = std::numeric_limits<float>::lowest();
};

/// The least and greatest finite values in each channel but alpha of a bounded image. It takes a pass of its own.
std::vector<ValueRange> channel_ranges(Expansion& node, const Reading& image);

ValueRange enclosing(const std::vector<ValueRange>& ranges);

}  // namespace kiln::volume
