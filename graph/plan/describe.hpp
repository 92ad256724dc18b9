#pragma once

#include "graph/plan/expansion_cache.hpp"

#include <map>
#include <string>

namespace kiln {

/// The options and callbacks that `describe` takes from its render.
struct DescribeContext {
  /// The part of each image that is sent to writers.
  Region region = Region::everywhere();
  /// The save nodes that add their writers, in ascending order. Others only pass their input on.
  std::span<const std::size_t> saves;
  Warn warn;
  Sandbox sandbox;
  /// Runs steps at once, for an op that must see pixels in order to plan.
  std::function<void(Steps steps)> run_now;
  /// Null if the engine has no cache.
  ExpansionCache* expansions = nullptr;
  /// See `Expansion::pixels_per_job`.
  std::function<std::int64_t(std::size_t bytes_per_pixel)> pixels_per_job;
};

/// What `describe` has found out about one node of the graph.
struct DescribedNode {
  Wire result;
  /// The node whose steps compute it: itself, or an earlier one that is identical.
  std::size_t computed_by = 0;
  /// The bounds of the source at the head of its chain of first inputs.
  Region source_bounds;
  /// A hash of its op, parameters and inputs, which identifies its result in the cache.
  std::uint64_t key = 0;
  /// The latest `SourceChange::number` of any source that it depends on.
  std::uint64_t last_change = 0;
  /// What its op has told `add_remark`, with "; " after each clause.
  std::string remarks{};
};

/// The steps that a graph expands into, and the result of each node by its index in the Dag.
struct Description {
  Steps steps;
  std::map<std::size_t, DescribedNode> nodes;
};

/// Goes forward through the nodes that the results depend on, and expands each into steps, given the
/// bounds and formats of its inputs. Identical nodes are merged.
Description describe(const Dag& dag, std::span<const std::size_t> results, const DescribeContext& context);

}  // namespace kiln
