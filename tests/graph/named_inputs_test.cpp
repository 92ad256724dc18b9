#include "tests/graph/graph_shape.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <kiln/engine/formula.hpp>
#include <kiln/engine/registry.hpp>

namespace kiln::test {
namespace {

/// An op whose result shows which image reached which input.
struct Digits {
  static constexpr OpInfo info{.name = "test:digits", .summary = "Reads its inputs as the digits of a number."};
  static constexpr NamedInput inputs[]{{.name = "units", .doc = "Counts once."},
                                       {.name = "tens", .optional = true, .doc = "Counts ten times."},
                                       {.name = "hundreds", .doc = "Counts a hundred times."}};
  static constexpr Param params[]{{.name = "list", .type = ParamType::numbers, .doc = "Is not read."}};

  template <class F>
  static F channel(F units, F tens, F hundreds) {
    return units + 10 * tens + 100 * hundreds;
  }

  static Wire expand(Expansion& node) {
    const Wire zero = node.add("multiply", {node.input("units")}, {{"value", 0}});
    PointLayout layout{.format = scalar_data};
    for (const auto& wire : node.inputs()) layout.inputs.push_back({wire.value_or(zero), scalar_data});
    return node.add_point(formula_of<Digits>(), layout);
  }
};

/// An op that adds others, rightly or wrongly.
struct Compound {
  enum class Way : std::uint8_t {
    in_order,
    by_name,
    too_few,
    wrong_name,
    wrong_setting,
    undeclared,
    unconnected,
    loop
  };

  static constexpr OpInfo info{.name = "test:compound", .summary = "Adds other ops.", .aux = Pad::optional};
  static constexpr Param params[]{
      {.name = "way",
       .type = ParamType::choice,
       .initial = "in-order",
       .choices = "in-order by-name too-few wrong-name wrong-setting undeclared unconnected loop",
       .doc = "What it does."}};

  static Wire expand(Expansion& node) {
    const Wire& in = node.input();
    switch (node.params().choice<Way>("way")) {
      case Way::in_order:
        return node.add("test:digits", {in, in, in});
      case Way::by_name:
        return node.add_with_inputs("test:digits", {{"hundreds", in}, {"units", in}});
      case Way::too_few:
        return node.add("test:digits", {in, in});
      case Way::wrong_name:
        return node.add_with_inputs("test:digits", {{"thousands", in}});
      case Way::wrong_setting:
        return node.add("opacity", {in}, {{"valeu", 1}});
      case Way::undeclared:
        return node.input("mask");
      case Way::unconnected:
        return node.aux();
      case Way::loop:
        break;
    }
    return node.add("test:looping", {node.add("nop", {in})});
  }
};

struct Looping {
  static constexpr OpInfo info{.name = "test:looping", .summary = "Adds the op that adds it."};

  static Wire expand(Expansion& node) { return node.add("test:compound", {node.input()}, {{"way", "loop"}}); }
};

const RegisterOp<Digits> digits;
const RegisterOp<Compound> compound;
const RegisterOp<Looping> looping;

/// Two pixels, which hold a digit and the next.
Node digit(const Graph& graph, int first) {
  return graph.source(make_image({0, 0, 0, 2, 1, 1}, scalar_data, [=](auto x, auto, auto, int) { return first + x; }));
}

using Numbers = std::vector<float>;

}  // namespace

TEST_CASE("each image reaches the input of its name", "[inputs]") {
  const Graph graph;
  const Node one = digit(graph, 1), three = digit(graph, 3), five = digit(graph, 5);
  const Node all = one.then("test:digits", {{"Hundreds", five}, {"tens", three}});
  CHECK(values(cpu().render(all)) == Numbers{531, 642});
  CHECK(values(cpu().render(graph.add("test:digits", {{"units", one}, {"hundreds", five}}))) == Numbers{501, 602});

  CHECK(all.input() == one);
  CHECK(all.input("units") == one);
  CHECK(all.input("tens") == three);
  CHECK_FALSE(all.aux());
  REQUIRE(all.inputs().size() == 3);
  CHECK(all.inputs().back().name == "hundreds");
  CHECK(all.inputs().back().node == five);
}

TEST_CASE("nodes that differ only in a third input are neither merged nor confused in the cache", "[inputs]") {
  const Graph graph;
  const Node one = digit(graph, 1);
  const Node first = one.then("test:digits", {{"hundreds", digit(graph, 7)}});
  const Node second = one.then("test:digits", {{"hundreds", digit(graph, 2)}});
  Engine engine{{.device = "cpu", .cache = 1 << 20}};
  CHECK(values(engine.render(first.then("subtract", {{"aux", second}}))) == Numbers{500, 500});
  CHECK(values(engine.render(first)) == Numbers{701, 802});
  first.set({"hundreds", one});
  CHECK(values(engine.render(first)) == Numbers{101, 202});
}

TEST_CASE("the registry gives both forms of an op's inputs", "[inputs]") {
  const OpDefinition &listed = find_op("test:digits"), &paired = find_op("opacity");
  CHECK(listed.info.input == Pad::required);
  CHECK(listed.info.aux == Pad::absent);
  REQUIRE(paired.inputs.size() == 2);
  CHECK(paired.inputs[1].name == "aux");
  CHECK(paired.inputs[1].optional);
  CHECK(find_op("color").inputs.empty());
}

TEST_CASE("a wrong connection is refused by the input's name", "[inputs]") {
  const Graph graph;
  const Node one = digit(graph, 1), node = one.then("test:digits");
  CHECK_THROWS_WITH(cpu().render(node), Mentions("connect one to 'hundreds'"));
  CHECK_THROWS_WITH(node.set({"aux", one}), Mentions("no input named 'aux'; use units, tens or hundreds"));
  CHECK_THROWS_WITH(node.input("ones"), Mentions("no input named 'ones'"));
  CHECK_THROWS_WITH(node.set({"tens", 3}), Mentions("'tens' takes a node"));
  CHECK_THROWS_WITH(node.set({"hundreds", node.then("nop")}), Mentions("cycle"));

  const Node deep = graph.source(random_image({0, 0, 0, 2, 1, 3}, scalar_data));
  const Node shallow = graph.source(random_image({0, 0, 0, 2, 1, 2}, scalar_data));
  CHECK_THROWS_WITH(cpu().render(deep.then("test:digits", {{"hundreds", shallow}})),
                    Mentions("hundreds (") && Mentions("does not cover"));
}

TEST_CASE("an op feeds the ops that it adds in order or by name", "[inputs]") {
  const auto result = [](const char* way) {
    return values(cpu().render(digit(Graph{}, 1).then("test:compound", {{"way", way}})));
  };
  CHECK(result("in-order") == Numbers{111, 222});
  CHECK(result("by-name") == Numbers{101, 202});
  CHECK_THROWS_WITH(result("too-few"), Mentions("adds test:digits without an image for 'hundreds'"));
  CHECK_THROWS_WITH(result("wrong-name"), Mentions("in the test:digits that it adds: it has no input named"));
  CHECK_THROWS_WITH(result("wrong-setting"), Mentions("in the opacity that it adds: unknown parameter 'valeu'"));
  CHECK_THROWS_WITH(result("undeclared"), Mentions("reads an input named 'mask', which it does not list"));
  CHECK_THROWS_WITH(result("unconnected"), Mentions("optional input 'aux', and nothing is connected"));
  CHECK_THROWS_WITH(result("loop"), Mentions("more than 500 levels") && Mentions("test:compound adds test:looping"));
}

TEST_CASE("both syntaxes feed inputs by name, and write them back", "[inputs][text]") {
  const std::string text = GENERATE(
      "color id=a test:digits hundreds=[ checkerboard ] list=[1,2] tens=[ref=a nop]",
      "test:digits list='[ 1 2 ]' UNITS=[ color id=a ] tens=[ ref=a nop ] hundreds=[ checkerboard",
      "<kiln><test:digits list='1 2'><input name='hundreds'><checkerboard/></input>"
      "<input name='tens'><nop/><clone ref='a'/></input></test:digits><color id='a'/></kiln>",
      "<kiln><test:digits list='1 2'><input name='units'><color id='a'/></input><input name='hundreds'><checkerboard/>"
      "</input><input name='tens'><nop/><clone ref='a'/></input></test:digits></kiln>");
  const std::string shape = "test:digits[list=1 2](, units color, tens nop(color), hundreds checkerboard)";
  const Node result = read_graph(Graph{}, text);
  CHECK(shape_of(result) == shape);
  CHECK(shape_of_text(to_xml(result)) == shape);
  CHECK(shape_of_text(to_chain(result)) == shape);
  CHECK(shape_of(read_chain(Graph{}, {"color", "id=a", "test:digits", "list=[ 1 2 ]", "tens=[ ref=a nop ]",
                                      "hundreds=[", "checkerboard", "]"})) == shape);
}

TEST_CASE("a mistake in feeding a named input is refused with its line", "[inputs][text]") {
  const auto in_xml = [](const std::string& body) { return "<kiln><over>\n" + body + "</over></kiln>"; };
  const auto [text, message] = GENERATE_COPY(table<std::string, std::string>({
      {"color\ntest:digits ten=[ color ]", "g:2: test:digits: it has no input named 'ten'; use units, tens or"},
      {"color\ntest:digits tens=a.png", "g:2: 'tens' takes a chain"},
      {in_xml("<input name='mask'><color/></input>"), "g:2: over: it has no input named 'mask'"},
      {in_xml("<input><color/></input>"), "g:2: <input> needs the attribute 'name'"},
      {in_xml("<input name='aux'/>"), "g:2: <input> is empty"},
      {in_xml("<color/><input name='aux'><color/></input>"), "g:2: the input 'aux' is given twice"},
      {"<kiln>\n<input name='aux'><color/></input></kiln>", "g:2: <input> belongs inside a node"},
  }));
  CHECK_THROWS_WITH(shape_of_text(text, "g"), Mentions(message));
}

}  // namespace kiln::test
