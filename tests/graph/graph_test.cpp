#include <kiln/engine/registry.hpp>

#include "graph/dag.hpp"
#include "tests/support/catch.hpp"

#include <algorithm>
#include <functional>
#include <random>

namespace kiln::test {
namespace {

std::vector<std::size_t> order_for(const Node& result) {
  return evaluation_order(NodeAccess::dag(result), std::array{NodeAccess::index(result)});
}

}  // namespace

TEST_CASE("ops are found by any spelling of a name or alias", "[graph]") {
  CHECK(find_op("GEGL:Gaussian_Blur").info.name == "gaussian-blur");
  CHECK(find_op("svg:src-over").info.name == "over");
  CHECK_THROWS_WITH(find_op("gegl:gausian-blur"), "unknown op 'gegl:gausian-blur'; did you mean 'gaussian-blur'?");
  CHECK_THROWS_WITH(find_op("hurl"), Mentions("did you mean 'noise-hurl'?"));
  CHECK_THROWS_WITH(find_op("qqqq"), Mentions("'kiln ops'"));
  CHECK(std::ranges::is_sorted(all_ops(), {}, [](const OpDefinition* op) { return op->info.name; }));
}

TEST_CASE("connections are checked against an op's pads", "[graph]") {
  const Graph graph;
  const Node colour = graph.add("color");
  CHECK_THROWS_WITH(colour.then("checkerboard"), "checkerboard: it is a source, and takes no input");
  CHECK_THROWS_WITH(colour.then("nop", {{"aux", colour}}), Mentions("takes no second input"));
  CHECK_THROWS_WITH(colour.then("over", {{"aux", Graph{}.add("color")}}), Mentions("another graph"));
  CHECK_THROWS_WITH(colour.then("over", {{"aux", "red"}}), Mentions("takes a node"));
  CHECK_THROWS_WITH(colour.then("opacity", {{"value", colour}}), Mentions("not to 'value'"));
  CHECK(NodeAccess::dag(graph).nodes.size() == 1);
}

TEST_CASE("a node takes an id and a pin", "[graph]") {
  const Graph graph;
  graph.add("color", {{"id", "ink"}});
  const Node later = graph.add("color", {{"id", "ink"}, {"device", "OpenCL"}});
  CHECK(graph.find("ink") == later);
  CHECK_FALSE(graph.find("paper"));
  CHECK(NodeAccess::data(later).pin == Pin::opencl);
  CHECK_THROWS_WITH(later.set({"device", "gpu"}), "color (id 'ink'): device: 'gpu' is not one of auto, cpu or opencl");
}

TEST_CASE("a graph tells its nodes, their parameters and their connections", "[graph]") {
  const Graph graph;
  const Node ink = graph.add("color"), faded = ink.then("gegl:opacity", {{"id", "fade"}, {"value", 0.5}});
  const Node saved = faded.then("save", {{"path", "out.png"}});
  CHECK(graph.nodes() == std::vector{ink, faded, saved});
  CHECK(faded.graph().save_nodes() == std::vector{saved});
  CHECK(faded.op() == "opacity");
  CHECK(graph.at(faded.id()) == faded);
  CHECK(faded.params().number("value") == 0.5);
  CHECK(faded.input() == ink);
  CHECK_FALSE(faded.aux());
  CHECK_THROWS_WITH(graph.at("fad"), "no node has the id 'fad'; did you mean 'fade'?");
}

TEST_CASE("evaluation visits what a result needs once, inputs first", "[graph]") {
  const Graph graph;
  const Node result = graph.add("over"), shared = graph.add("color");
  shared.then("invert-linear");
  result.set({"aux", shared.then("nop")});
  result.set({"input", shared});
  CHECK(order_for(result) == std::vector<std::size_t>{1, 3, 0});
}

TEST_CASE("a very long chain is ordered without running out of stack", "[graph]") {
  Node last = Graph{}.add("color");
  for (int i = 0; i < 100'000; ++i) last = last.then("nop");
  CHECK(order_for(last).size() == 100'001);
}

TEST_CASE("a connection that would close a cycle is refused, and the old one stays", "[graph]") {
  const Node source = Graph{}.add("color");
  const Node first = source.then("over", {{"id", "loop"}});
  const std::string pad = GENERATE("input", "aux");
  CHECK_THROWS_WITH(first.set({pad, first}), Mentions("over (id 'loop'): the graph has a cycle"));
  CHECK_THROWS_WITH(first.set({pad, source.then("over", {{"aux", first.then("nop")}})}), Mentions("cycle"));
  CHECK((first.input() == source));
  CHECK(!first.aux());
}

TEST_CASE("however a graph is rewired, just the connections that close a cycle are refused", "[graph]") {
  const Graph graph;
  for (int i = 0; i < 12; ++i) graph.add("over");
  const std::vector<Node> nodes = graph.nodes();
  const std::function<bool(const std::optional<Node>&, const Node&)> reaches = [&](const auto& from, const Node& to) {
    return from && (*from == to || reaches(from->input(), to) || reaches(from->aux(), to));
  };
  std::minstd_rand random;
  for (int turn = 0; turn < 500; ++turn) {
    const Node &reader = nodes[random() % nodes.size()], &source = nodes[random() % nodes.size()];
    const Argument connection{turn % 2 == 0 ? "input" : "aux", source};
    if (reaches(source, reader)) {
      REQUIRE_THROWS_WITH(reader.set(connection), Mentions("cycle"));
    } else {
      REQUIRE_NOTHROW(reader.set(connection));
    }
  }
}

TEST_CASE("an incomplete node is refused", "[graph]") {
  const Graph graph;
  CHECK_THROWS_WITH(order_for(graph.add("gaussian-blur")), Mentions("gaussian-blur: it has no input"));
  CHECK_THROWS_WITH(order_for(graph.add("color").then("save")), "save: the parameter 'path' must be set");
}

}  // namespace kiln::test
