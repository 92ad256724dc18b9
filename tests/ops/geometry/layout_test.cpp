#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <kiln/graph/text.hpp>

namespace kiln::test {

// The values are worked by hand.

TEST_CASE("pack puts aux beside or below the input, wherever both were", "[geometry]") {
  const Graph graph;
  const Node first = graph.source(flat_image({5, -3, 0, 4, 2, 1}, grey, {0.25}));
  const Node second = graph.source(flat_image({-9, 7, 0, 3, 5, 1}, grey, {0.75}));
  const Image row =
      cpu().render(first.then("pack", {{"aux", second}, {"gap", 2}, {"align", 0.5}}), {.format = grey_alpha});
  CHECK(row.info().bounds == Region{0, -2, 0, 9, 5, 1});
  CHECK(sample(row, 3, 0, 0, 0) == 0.25f);
  CHECK(sample(row, 5, 0, 0, 1) == 0);
  CHECK(sample(row, 6, -2, 0, 0) == 0.75f);
  const Node column = first.then("pack", {{"aux", second}, {"orientation", "vertical"}, {"align", 0.3}});
  CHECK(cpu().engine().describe(column).bounds == Region{0, 0, 0, 4, 7, 1});
}

TEST_CASE("border-align places the input within aux, or within the image that it is laid over", "[geometry]") {
  const std::string text = GENERATE(
      "color crop x=100 width=20 height=10 over aux=[ rectangle x=3 y=0 width=4 height=3 "
      "border-align id=moved x=1 horizontal-margin=2 opacity ]",
      // The layer is also laid over itself, which cannot be what it aligns with.
      "color crop x=100 width=20 height=10 over aux=[ rectangle x=3 y=0 width=4 height=3 "
      "border-align id=moved x=1 horizontal-margin=2 dst-over aux=[ ref=moved opacity ] ]",
      "rectangle x=3 y=0 width=4 height=3 border-align id=moved x=1 horizontal-margin=2 aux=[ color crop x=100 "
      "width=20 "
      "height=10 ]",
      "<gegl><over><nop/><border-align id='moved' x='1' horizontal-margin='2'/><rectangle x='3' y='0' width='4' "
      "height='3'/></over>"
      "<crop x='100' width='20' height='10'/><color/></gegl>");
  const Graph graph;
  read_graph(graph, text);
  CHECK(cpu().engine().describe(graph.at("moved")).bounds == Region{114, 4, 0, 4, 3, 1});
}

TEST_CASE("cache passes its input on", "[geometry]") {
  const Image image = random_image({2, 3, 0, 4, 4, 1}, rgba);
  CHECK(difference(cpu().render(Graph{}.source(image).then("cache")), image) == 0);
}

}  // namespace kiln::test
