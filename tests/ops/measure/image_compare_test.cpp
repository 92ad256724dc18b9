#include "tests/support/catch.hpp"
#include "tests/support/flat.hpp"

#include <cmath>

namespace kiln::test {

TEST_CASE("image-compare measures and marks the pixels that differ", "[measure]") {
  const Graph graph;
  const Region row{.width = 4, .height = 1};
  const Node white = graph.source(flat_image(row, grey_alpha, {1, 1}));
  // Black is 100 from white, and an alpha of 0.5 counts as 50. The last two pixels are right.
  const std::vector<std::vector<double>> others{{0, 1}, {1, 0.5}, {1, 1}, {0.9999, 1}};
  const Node other =
      graph.source(make_image(row, grey_alpha, [&](auto x, auto, auto, int c) { return others.at(x).at(c); }));
  const Node compared = white.then("image-compare", {{"aux", other}});

  const ValueTable values = cpu().engine().values(compared);
  CHECK(values["wrong-pixels"] == std::vector{2.0});
  CHECK(std::abs(values["max-diff"].at(0) - 100) < 1e-4);
  CHECK(std::abs(values["avg-diff-wrong"].at(0) - 75) < 1e-4);
  CHECK(std::abs(values["avg-diff-total"].at(0) - 37.5) < 1e-4);

  const std::vector<std::vector<double>> marks{{32.0 / 255, 1, 0}, {32.0 / 255, 0.5, 0}, {1, 1, 1}, {1, 1, 1}};
  CHECK(difference(cpu().render(compared, {.format = Format{.light = Light::encoded}}),
                   [&](auto x, auto, auto, int c) { return marks.at(x).at(c); }) < 1e-6);
}

TEST_CASE("image-compare finds nothing between a picture and itself", "[measure]") {
  const Node picture = Graph{}.source(random_image(mid_vector, rgba));
  const ValueTable values = cpu().engine().values(picture.then("image-compare", {{"aux", picture}}));
  REQUIRE(values.columns.size() == 4);
  for (const ValueTable::Column& column : values.columns) CHECK(column.values == std::vector{0.0});
}

}  // namespace kiln::test
