#include "tests/cli/program.hpp"
#include "tests/support/catch.hpp"

namespace kiln::test {

TEST_CASE("GEGL's flags ask about ops", "[cli]") {
  const Program kiln;
  const Outcome all = kiln("--list-all");
  CHECK_THAT(all.out, Mentions("\ngegl:rotate\n") && Mentions("\ngegl:fill-path\n"));
  CHECK_THAT(kiln("--info gegl:rotate").out, Mentions("degrees"));
  CHECK(kiln("--exists gegl:crop svg:src-over").status == 0);
  CHECK(kiln("--exists gegl:crop gegl:seamless-clone").status == 1);
  CHECK(kiln("--exists").status == 2);
}

TEST_CASE("GEGL's flags give, print and scale a graph", "[cli]") {
  const Program kiln;
  const std::string xml = "<gegl><gegl:invert/><gegl:color/></gegl>";
  REQUIRE(kiln("-x " + xml + " -s 0.5 -o half.png -- crop width=21 height=10").status == 0);
  const Image half = kiln.image("half.png");
  CHECK(half.info().bounds == Region{0, 0, 0, 10, 5});
  CHECK(sample(half, 9, 4, 0, 0) == Approx(1));

  kiln.folder.write("graph.xml", xml);
  const Outcome printed = kiln("graph.xml -X");
  CHECK_THAT(printed.out, Mentions("gegl:invert-linear") && Mentions("gegl:color"));
  CHECK(kiln("-X -i graph.xml").out == printed.out);
  CHECK(kiln("graph.xml -o out.png -x " + xml).status == 2);
  CHECK_THAT(kiln("graph.xml -o out.png -s 0,5").err, Mentions("positive number"));
}

}  // namespace kiln::test
