#pragma once

#include "graph/plan/describe.hpp"
#include "graph/plan/step_builder.hpp"

namespace kiln {

/// An image for each input that an op declares.
using InputWires = std::vector<std::optional<Wire>>;

/// The state that is shared by a node's op and by the other ops that it adds while it expands.
struct NodeScope {
  Steps& steps;
  const DescribeContext& context;
  std::size_t node;
  const DagNode& dag_node;
  StepBuilder& builder;
  /// These two are as in DescribedNode.
  Region source_bounds;
  std::uint64_t last_change;
  Warn warn;
  /// For a save node whose image is unbounded, the bounds of the node with the id `input`, if there is one.
  Region frame;
  /// Whether one of the ops has scanned an image.
  bool has_scanned = false;
  /// As in DescribedNode.
  std::string remarks{};
};

/// Has a node's op add its steps, and returns its result.
Wire expand_node(NodeScope& scope, const DagNode& node, InputWires inputs);

/// A writer that writes no file, but hands each band to a callback. The callback must outlive it.
std::unique_ptr<Writer> callback_writer(const Expansion::Look& look);

}  // namespace kiln
