#include "tests/graph/graph_shape.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

namespace kiln::test {

TEST_CASE("a chain runs from its source, and brackets feed aux", "[text]") {
  const std::string text = GENERATE("checkerboard id=a invert-gamma over aux=[ ref=a opacity value=0.5 ] device=cpu",
                                    "checkerboard id=a gegl:invert_gamma over aux=[ref=a opacity value=0.5] device=CPU",
                                    "checkerboard id=a invert-gamma over device=cpu aux=[ ref=a opacity value='0.5'");
  CHECK(shape_of_text(text) == "over@cpu(invert-gamma(checkerboard), aux opacity[value=0.5](checkerboard))");
}

TEST_CASE("quotes and brackets in a value are the value's own", "[text]") {
  CHECK(shape_of_text("color over aux=[over aux=[load path=a[12]]]") ==
        "over(color, aux over(, aux load[path=a[12]]))");
  CHECK(shape_of_text("color over aux=[load path='a b]'] # over", "art/g.gegl") ==
        "over(color, aux load[path=art/a b]])");
  CHECK(shape_of_text("color value=#fff") == "color[value=rgba(1,1,1,1)]");
}

TEST_CASE("no-break spaces separate words, except in the middle of a value", "[text]") {
  CHECK(shape_of_text("\u00a0 color\u00a0over aux=[\u00a0color opacity value=0.5\u00a0\u00a0]\u00a0\n") ==
        "over(color, aux opacity[value=0.5](color))");
  CHECK(shape_of_text("load path=a\u00a0b.png\u00a0") == "load[path=a\u00a0b.png]");
}

TEST_CASE("a command line's words keep their spaces, unless several were quoted together", "[text]") {
  CHECK(shape_of(read_chain(Graph{}, {"load", "path=it's here.png"})) == "load[path=it's here.png]");
  CHECK(shape_of(read_chain(Graph{}, {"color opacity value=0.5"})) == "opacity[value=0.5](color)");
}

TEST_CASE("rel is a fraction of the input's height", "[text]") {
  const Graph graph;
  const ChainStart start{.input = graph.add("color"), .height = [] { return 50; }};
  CHECK(shape_of(read_chain(graph, {"gaussian-blur", "std-dev-x=0.25rel", "noise-hurl", "repeat=0.05REL"}, start)) ==
        "noise-hurl[repeat=2](gaussian-blur[std-dev-x=12.5](color))");
  CHECK_THROWS_WITH(shape_of_text("color crop width=0.5rel"), Mentions("there is no input file"));
}

TEST_CASE("a command line reads beside its input first, and writes in the working folder", "[text]") {
  const TemporaryFolder folder;
  const auto beside = folder.write("a.png", "").string();
  const auto shape = [&](const std::vector<std::string>& words) {
    return shape_of(read_chain(Graph{}, words, {.folder = folder.path()}));
  };
  CHECK(shape({"load", "path=a.png", "save", "path=a.png"}) == "save[path=a.png](load[path=" + beside + "])");
  CHECK(shape({"load", "path=b.png"}) == "load[path=b.png]");
}

TEST_CASE("an input that a chain ignores gets a warning", "[text]") {
  const Graph graph;
  const Node result = read_chain(graph, {"color"}, {.input = graph.load("a.png")});
  REQUIRE(NodeAccess::data(result).unread.size() == 1);
  CHECK(NodeAccess::dag(result).nodes[NodeAccess::data(result).unread.front()].label() == "load");
}

TEST_CASE("a chain that starts with an id names the input, or a place for one", "[text]") {
  const std::string text = "id=a # it's the layer\ninvert over aux=[ ref=a ]";
  CHECK(shape_of_text(text) == "over(invert-linear(nop), aux nop)");
  for (const std::string& pasted : {text, "# A style\n" + text}) {
    const Graph graph;
    CHECK(shape_of(read_chain(graph, {pasted, "gray"}, {graph.add("color")})) ==
          "gray(over(invert-linear(color), aux color))");
  }
  CHECK_THROWS_WITH(read_chain(Graph{}, {"color", "#", "invert"}), Mentions("put the whole chain in quotes"));
}

TEST_CASE("a slip with one meaning is accepted in text, with a warning", "[text]") {
  const auto [text, warning] = GENERATE(table<std::string, std::string>({
      {"color median-blur radius=2\n] ]", "g:2: a ']' closes nothing, and is ignored"},
      {"color median-blur\nradius=2.6", "g:2: median-blur: radius: 2.6 is not a whole number, so 2 is used"},
      {"<gegl><median-blur radius='2.6'/><color/></gegl>",
       "g:1: median-blur: radius: 2.6 is not a whole number, so 2 is used"},
  }));
  const Node result = read_graph(Graph{}, text, "g");
  CHECK(shape_of(result) == "median-blur[radius=2](color)");
  CHECK(NodeAccess::data(result).warnings == std::vector{warning});
  CHECK_THROWS_WITH(result.set({"radius", 2.6}), Mentions("use 2 or 3"));
}

TEST_CASE("several unknown ops are named at once", "[text]") {
  const std::string text =
      GENERATE("color\ncrpo x=1 over aux=[v4l]\ngimp:curves crpo",
               "<gegl>\n<crpo><params/></crpo><over><node operation='v4l'/></over>\n<gimp:curves/><crpo/></gegl>");
  CHECK_THROWS_WITH(shape_of_text(text, "g"),
                    Mentions("the graph has 3 unknown ops:\n  g:2: unknown op 'crpo'; did you mean 'crop'?\n") &&
                        Mentions("g:2: 'v4l' is a GEGL op") && Mentions("g:3: unknown op 'gimp:curves'"));
}

TEST_CASE("a mistake in a chain is refused with its line", "[text]") {
  const auto [rest, message] = GENERATE(table<std::string, std::string>({
      {"crpo", "g.gegl:2: unknown op 'crpo'; did you mean 'crop'?"},
      {"crop\nwidht=3", "g.gegl:3: crop: unknown parameter 'widht'; did you mean 'width'?"},
      {"crop width = 3", "write width=VALUE, without spaces"},
      {"gaussian-blur 4", "a value is written NAME=VALUE"},
      {"-o out.png", "flags go before"},
      {"ref=a", "no node has the id 'a'"},
      {"over aux=[ ]", "'aux=[ ]' is empty"},
      {"over aux=[ value=1 ]", "'value' must follow the op"},
      {"over aux=a.png", "'aux' takes a chain"},
      {"nop aux=[ color ]", "nop: it takes no second input"},
      {"opacity value=12", "from -10 to 10. GEGL skips such a setting, so take it out"},
      {"box-blur size=3", "unknown parameter 'size'; use radius. GEGL skips"},
      {"value='red\n", "g.gegl:2: a quote is never closed"},
  }));
  CHECK_THROWS_WITH(shape_of_text("color\n" + rest, "g.gegl"), Mentions(message));
}

}  // namespace kiln::test
