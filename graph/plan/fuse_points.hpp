#pragma once

#include "engine/compute/computation.hpp"
#include "graph/plan/steps.hpp"

namespace kiln {

struct FusedPoints {
  std::shared_ptr<const Computation> computation;
  /// What it reads from outside the group.
  std::vector<Port> inputs;
};

/// Makes one computation of point steps that are given in order, and of which only the last is stored.
FusedPoints fuse_points(const Steps& steps, std::span<const std::size_t> members);

}  // namespace kiln
