#include "engine/tiles/edges.hpp"
#include "engine/tiles/grid.hpp"
#include "tests/support/catch.hpp"

#include <set>

namespace kiln::test {

TEST_CASE("each edge rule extends a row as it is named", "[tiles]") {
  const auto extended = [](Edge edge) {
    std::string row;
    for (std::int64_t x = 3; x < 20; ++x) {
      const auto source = edge_source(x, {10, 3}, edge);
      row += source ? static_cast<char>('a' + *source - 10) : '.';
    }
    return row;
  };
  CHECK(extended(Edge::none) == ".......abc.......");
  CHECK(extended(Edge::clamp) == "aaaaaaaabcccccccc");
  CHECK(extended(Edge::loop) == "cabcabcabcabcabca");
  CHECK(extended(Edge::mirror) == "aabccbaabccbaabcc");
}

TEST_CASE("a footprint holds every pixel that stands in a region", "[tiles]") {
  const Edge edge = GENERATE(Edge::none, Edge::clamp, Edge::loop, Edge::mirror);
  const Region bounds{2, 0, 0, 7, 1, 1};
  for (std::int64_t x = -20; x < 25; ++x) {
    for (std::int64_t width = 1; width < 17; ++width) {
      std::set<std::int64_t> needed, held;
      for (std::int64_t i = x; i < x + width; ++i) {
        if (const auto source = edge_source(i, {bounds.x, bounds.width}, edge)) needed.insert(*source);
      }
      for (const auto& [source, place] :
           footprint_parts(edge_footprint({x, 0, 0, width, 1, 1}, bounds, edge), bounds)) {
        for (std::int64_t i = source.x; i < source.right(); ++i) held.insert(i);
      }
      CAPTURE(edge, x, width);
      // A mirrored region as long as the image takes all of it, to keep things simple.
      if (edge == Edge::mirror && width >= bounds.width) needed = {2, 3, 4, 5, 6, 7, 8};
      REQUIRE(held == needed);
    }
  }
}

TEST_CASE("grids in proportion cover each output exactly once", "[tiles]") {
  const Region small{0, 0, 0, 5, 3, 1}, large{10, -4, 0, 43, 27, 1};
  const Grid grid = Grid{small, {2, 2, 1}}.proportional(small, large);
  std::int64_t pixels = 0;
  Region all;
  for (std::size_t i = 0; i < grid.size(); ++i) {
    pixels += grid.tile(i).pixels();
    all = enclosing(all, grid.tile(i));
    CHECK(in_proportion(covering_in_proportion(grid.tile(i), small, large), small, large).contains(grid.tile(i)));
  }
  CHECK(all == large);
  CHECK(pixels == large.pixels());
}

}  // namespace kiln::test
