// Images that have a place in the world, and may be combined although their matrices differ.

#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

namespace kiln::test {

TEST_CASE("a place matches itself in another unit, and a picture matches at any origin", "[grid]") {
  const Image volume = random_image({0, 0, 0, 4, 4, 4}, scalar_data, 1);
  const auto [depth, place] = GENERATE(table<int, Metadata>(
      {{4, {.unit = "um", .to_world = {{1000, 0, 0, -90000, 0, 1000, 0, 10000, 0, 0, 2000, 5000}}}},
       {1, {.unit = "mm", .to_world = {{1, 0, 0, -90, 0, 1, 0, 10, 0, 0, 2, 9}}}}}));
  const Image other = random_image({0, 0, 0, 4, 4, depth}, scalar_data, 2);
  const Graph graph;
  const Node input =
      graph.source(volume.pixels(), {.unit = "mm", .to_world = {{1, 0, 0, -90, 0, 1, 0, 10, 0, 0, 2, 5}}});
  const Image sum = cpu().render(input.then("add", {{"aux", graph.source(other.pixels(), place)}}));
  CHECK(difference(sum, [&](auto x, auto y, auto z, int c) {
          return sample(volume, x, y, z, c) + sample(other, x, y, z % other.info().bounds.depth, c);
        }) < 1e-6);
}

}  // namespace kiln::test
