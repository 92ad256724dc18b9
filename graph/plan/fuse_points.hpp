#pragma once

#include "engine/compute/computation.hpp"
#include "graph/plan/steps.hpp"

namespace kiln {

struct FusedPoints {
  /// What it reads from outside the group, and the part of that beyond which it does not look.
  struct Input {
    Port from;
    Region read;
  };

  std::shared_ptr<const Computation> computation;
  std::vector<Input> inputs;
};

/// Makes one computation of point steps that are given in order, and of which only the last is stored.
FusedPoints fuse_points(const Steps& steps, std::span<const std::size_t> members);

}  // namespace kiln
