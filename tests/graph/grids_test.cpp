#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

namespace kiln::test {
namespace {

constexpr Region small_cube{.width = 4, .height = 4, .depth = 4};

Metadata scanner_grid() {
  return {.spacing = {{1, 1, 2}}, .unit = "mm", .to_world = {{1, 0, 0, -90, 0, 1, 0, 10, 0, 0, 2, 5}}};
}

/// Subtracts a volume of ones from one of threes.
float first_difference(const Metadata& aux_grid, const Region& aux_bounds = small_cube,
                       const Region& crop = small_cube) {
  const Graph graph;
  const Image threes = flat_image(small_cube, scalar_data, {3}), ones = flat_image(aux_bounds, scalar_data, {1});
  const Node input = graph.source(threes.pixels(), scanner_grid())
                         .then("crop", {{"x", crop.x}, {"y", crop.y}, {"width", crop.width}, {"height", crop.height}});
  return values(cpu().render(input.then("subtract", {{"aux", graph.source(ones.pixels(), aux_grid)}}))).front();
}

}  // namespace

TEST_CASE("volumes on different grids are not combined", "[grid]") {
  Metadata other = scanner_grid();
  SECTION("spacing") {
    other = {.spacing = {{1, 1, 2.001}}};
    CHECK_THROWS_WITH(first_difference(other), Mentions("spacing") && Mentions("2.001"));
  }
  SECTION("unit") {
    other.unit = "um";
    CHECK_THROWS_WITH(first_difference(other), Mentions("spacing"));
  }
  SECTION("orientation") {
    other.to_world->at(0) = -1;
    CHECK_THROWS_WITH(first_difference(other), Mentions("orientation"));
  }
  SECTION("origin") {
    other.to_world->at(3) += 0.5;
    CHECK_THROWS_WITH(first_difference(other), Mentions("origin"));
  }
  SECTION("the spacing of a picture") {
    CHECK_THROWS_WITH(first_difference({.spacing = {{2, 2, 2}}}, {.width = 4, .height = 4}), Mentions("spacing"));
  }
  SECTION("extent") {
    CHECK_THROWS_WITH(first_difference(other, {.width = 4, .height = 4, .depth = 3}), Mentions("does not cover"));
  }
}

TEST_CASE("a grid matches itself in any unit, its crops, pictures, and what states nothing", "[grid]") {
  CHECK(first_difference({}) == 2);
  CHECK(first_difference({.spacing = {{1000.05, 1000, 2000}}, .unit = "um"}) == 2);
  CHECK(first_difference({.spacing = {{1, 1, 1}}, .paged = true}) == 2);
  CHECK(first_difference(scanner_grid(), small_cube, {1, 2, 0, 2, 2}) == 2);
  CHECK(first_difference({.spacing = {{1, 1, 7}}}, {.width = 4, .height = 4}) == 2);
}

}  // namespace kiln::test
