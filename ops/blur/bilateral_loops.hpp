#pragma once

#include <kiln/engine/area_op.hpp>

namespace kiln::blur {

/// How the bilateral filter weighs the square of pixels around each one.
struct BilateralWeights {
  int reach = 0;
  /// A neighbour weighs 2 to the power of minus these two, times its squared distances in space and in value.
  float space_falloff = 0, value_falloff = 0;
  /// The CPU raises a lower power to this. It is far below any weight that counts, and far above the subnormal numbers,
  /// which are slow.
  float least_exponent = -60;
};

/// Fills a job on the CPU. The distance in value is that of the first `colours` channels.
void filter_bilaterally(const BilateralWeights& weights, int colours, Job& job);

}  // namespace kiln::blur
