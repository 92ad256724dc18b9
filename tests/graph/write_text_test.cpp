#include <kiln/engine/registry.hpp>

#include "tests/graph/graph_shape.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <set>

namespace kiln::test {
namespace {

std::multiset<std::string> shapes_of_all_nodes(const Node& any) {
  const Dag& dag = NodeAccess::dag(any);
  std::multiset<std::string> shapes;
  for (std::size_t i = 0; i < dag.nodes.size(); ++i) shapes.insert(shape_of(dag, i));
  return shapes;
}

/// The same result from the same nodes, so that what was shared still is.
void check_round_trips(const Node& result) {
  for (const auto& text : {to_xml(result), to_chain(result)}) {
    CAPTURE(text);
    const Node again = read_graph(Graph{}, text);
    CHECK(shape_of(again) == shape_of(result));
    CHECK(shapes_of_all_nodes(again) == shapes_of_all_nodes(result));
  }
}

}  // namespace

TEST_CASE("a graph is written as people write it", "[text]") {
  const Node board = Graph{}.add("checkerboard");
  const Node result = board.then("over", {{"aux", board.then("opacity", {{"value", 0.5}, {"device", "cpu"}})}});
  CHECK(to_chain(result) == "checkerboard id=n1\nover aux=[\n  ref=n1\n  opacity value=0.5 device=cpu\n]\n");
  CHECK(to_xml(result) == R"(<?xml version="1.0"?>
<gegl>
  <node operation="gegl:over">
    <node operation="gegl:opacity" value="0.5" device="cpu" />
    <clone ref="n1" />
  </node>
  <node operation="gegl:checkerboard" id="n1" />
</gegl>
)");
}

TEST_CASE("sharing, clashing ids, side outputs and awkward text survive a round trip", "[text]") {
  const Graph graph;
  const Node photo = graph.add("load", {{"path", R"(it's "a" <b> & c].png)"}, {"id", "n1"}});
  const Node soft = photo.then("gaussian-blur", {{"std-dev", 0.1 + 0.2}, {"id", "n1"}});
  const Node open = graph.add("over", {{"aux", soft}});
  const Node result = open.then("over", {{"aux", photo.then("save", {{"path", "a.png"}})}});
  soft.then("invert-gamma").then("save", {{"path", "b.png"}});
  graph.add("over", {{"aux", result}}).then("save", {{"path", "c.png"}});
  check_round_trips(result);
}

TEST_CASE("every parameter of every op survives a round trip", "[text]") {
  for (const OpDefinition* op : all_ops()) {
    const Graph graph;
    const Node node = graph.add(op->info.name);
    for (const NamedInput& input : op->inputs) node.set({std::string{input.name}, graph.add("color")});
    for (const Param& param : op->params) {
      const std::string name{param.name};
      if (const auto* number = std::get_if<double>(&param.example.value)) node.set({name, *number});
      if (const auto* text = std::get_if<std::string_view>(&param.example.value)) node.set({name, *text});
    }
    check_round_trips(node);
  }
}

TEST_CASE("paths are written relative to where the text goes", "[text]") {
  const Node photo = Graph{}.load("photos/a.png");
  CHECK(to_chain(photo, "graphs") == "load path=../photos/a.png\n");
  CHECK(to_chain(photo) == "load path=photos/a.png\n");
}

TEST_CASE("only a chain can hold a path that ends in a space", "[text]") {
  const Node photo = Graph{}.load("a.png ");
  CHECK(to_chain(photo) == "load path='a.png '\n");
  CHECK_THROWS_WITH(to_xml(photo), Mentions("'a.png '"));
}

TEST_CASE("pixels in memory cannot be written as text", "[text]") {
  const Node source = Graph{}.source(flat_image({.width = 1, .height = 1}, grey, {0}));
  CHECK_THROWS_WITH(to_xml(source), Mentions("pixels in memory"));
}

}  // namespace kiln::test
