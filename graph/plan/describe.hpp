#pragma once

#include "graph/plan/steps.hpp"

#include <map>

namespace kiln {

/// What describing needs from the render that it is for.
struct DescribeContext {
  /// The part of each image that writers are sent.
  Region region = Region::everywhere();
  /// The save nodes that add their writers, in ascending order. Others only pass their input on.
  std::span<const std::size_t> saves;
  Warn warn;
  Sandbox sandbox;
  /// Runs steps at once, for an op that must see pixels in order to plan.
  std::function<void(Steps steps)> run_now;
};

struct DescribedNode {
  Wire result;
  /// The node whose steps compute it: itself, or an earlier one that is identical.
  std::size_t computed_by = 0;
  Region source_bounds;
  /// Stands for its result in the cache.
  std::uint64_t key = 0;
  /// The number of the last change to any source that it depends on.
  std::uint64_t last_change = 0;
};

struct Description {
  Steps steps;
  std::map<std::size_t, DescribedNode> nodes;
};

/// The first pass, forward: each node that the results depend on learns its inputs' bounds and formats, and expands
/// into steps. Identical nodes are merged.
Description describe(const Dag& dag, std::span<const std::size_t> results, const DescribeContext& context);

/// A writer that only shows its bands.
std::unique_ptr<Writer> callback_writer(const Expansion::Look& look);

}  // namespace kiln
