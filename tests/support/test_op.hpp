#pragma once

#include "graph/dag.hpp"

#include <deque>
#include <optional>
#include <string>

namespace kiln::test {

/// Adds a node whose op is a lambda, which gets its Expansion. The op is not registered, so the tests that go over all
/// ops do not meet it. Nodes that were made from the same lambda all use its latest captures.
template <class Expand>
Node then_test_op(const Node& input, Expand expand) {
  static std::optional<Expand> latest;
  static std::deque<std::pair<std::string, OpDefinition>> definitions;
  latest.emplace(std::move(expand));

  Node node = input.then("nop");
  DagNode& data = NodeAccess::data(node);
  auto& [name, op] = definitions.emplace_back("test:op", *data.op);
  // The engine tells ops apart by their names.
  name += std::to_string(reinterpret_cast<std::uintptr_t>(&op));
  op.info = {.name = name};
  op.expand = [](Expansion& expansion) -> Wire { return (*latest)(expansion); };
  data.op = &op;
  return node;
}

/// A node's input as it is, in floats.
inline Reading as_it_is(const Wire& wire, Edge edge = Edge::none) {
  return {wire, wire.format().working(wire.format().light, wire.format().alpha), edge};
}

}  // namespace kiln::test
