#include <kiln/graph/text.hpp>

#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

namespace kiln::test {
namespace {

Node with_curve(const std::string& curve, const std::string& param = "curve") {
  return read_graph(Graph{}, "<gegl><gegl:contrast-curve><param name='" + param + "'>\n" + curve +
                                 "\n</param></gegl:contrast-curve><gegl:color/></gegl>");
}

}  // namespace

TEST_CASE("GEGL's curve element sets the points and their limits, and is written back", "[text]") {
  const Node result =
      with_curve("<curve ymin='0.1' YMAX=' 2 '><curve-point x='0' y='1'/><curve_point y='.3' x='0.5'/></curve>");
  const std::string chain = to_chain(result);
  CHECK_THAT(chain, Mentions("0 1 0.5 0.3") && Mentions("curve-ymin=0.1 curve-ymax=2"));
  CHECK_THAT(to_xml(result), Mentions(R"(<node operation="gegl:contrast-curve">)") &&
                                 Mentions(R"(<curve ymin="0.1" ymax="2">)") &&
                                 Mentions(R"(<curve-point x="0.5" y="0.3" />)"));
  CHECK(to_chain(read_graph(Graph{}, to_xml(result))) == chain);
}

TEST_CASE("a mistake in a curve is named", "[text]") {
  CHECK_THROWS_WITH(with_curve("<curve><curve-point x='0'/></curve>"), Mentions("needs the attribute 'y'"));
  CHECK_THROWS_WITH(with_curve("<curve><curve-point x='0,5' y='1'/></curve>"), Mentions("'0,5' is not a number"));
  CHECK_THROWS_WITH(with_curve("<curve xmin='0'/>"), Mentions("no attribute 'xmin'"));
  CHECK_THROWS_WITH(with_curve("<curve><point/></curve>"), Mentions("<curve-point"));
  CHECK_THROWS_WITH(with_curve("<curve/>", "sampling-points"), Mentions("does not take a <curve>"));
  CHECK_THROWS_WITH(with_curve("<curve/>", "curv"), Mentions("did you mean 'curve'"));
}

}  // namespace kiln::test
