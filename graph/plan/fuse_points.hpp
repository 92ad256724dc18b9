#pragma once

#include "engine/compute/computation.hpp"
#include "graph/plan/steps.hpp"

namespace kiln {

/// A group of point steps as one computation, with the images that it reads.
struct FusedPoints {
  /// An image from outside the group, and the region of it that the group may read.
  struct Input {
    Port from;
    Region read;
  };

  std::shared_ptr<const Computation> computation;
  std::vector<Input> inputs;
};

/// Fuses some point steps, given in order, into one computation. Only the output of the last step is stored.
FusedPoints fuse_points(const Steps& steps, std::span<const std::size_t> members);

}  // namespace kiln
