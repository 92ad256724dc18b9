#pragma once

#include <kiln/graph/text.hpp>

#include "graph/dag.hpp"

#include <string>

namespace kiln::test {

/// What a node computes, as "over(color[value=...], aux checkerboard@cpu)".
inline std::string shape_of(const Dag& dag, std::size_t index) {
  const DagNode& node = dag.nodes[index];
  std::string shape{node.op_name()};
  for (const Param& param : node.params.declared()) {
    if (node.params.is_set(param.name))
      shape += "[" + std::string{param.name} + "=" + node.params.spelled(param.name) + "]";
  }
  if (node.pin != Pin::none) shape += node.pin == Pin::cpu ? "@cpu" : "@opencl";
  if (node.connected_inputs().empty()) return shape;
  shape += "(";
  for (std::size_t i = 0; i < node.inputs.size(); ++i) {
    const std::string name{node.op->inputs[i].name};
    if (node.inputs[i]) shape += (name == "input" ? "" : ", " + name + " ") + shape_of(dag, *node.inputs[i]);
  }
  return shape + ")";
}

inline std::string shape_of(const Node& node) { return shape_of(NodeAccess::dag(node), NodeAccess::index(node)); }

inline std::string shape_of_text(std::string_view text, const std::filesystem::path& file = {}) {
  return shape_of(read_graph(Graph{}, text, file));
}

}  // namespace kiln::test
