#include "tests/ops/pattern/generated.hpp"
#include "tests/support/catch.hpp"

// Unless a test says otherwise, the expected pixels are those of GEGL 0.4.42.

namespace kiln::test {

TEST_CASE("the noises on a lattice give GEGL's pixels at their defaults", "[noise]") {
  const auto [op, near, far] = GENERATE(table<const char*, double, double>({{"cell-noise", 0.261634, 0.066228},
                                                                            {"simplex-noise", -0.214258, -0.101213},
                                                                            {"perlin-noise", 0.585530, 0.446935},
                                                                            {"noise-solid", 0.606188, 0.441427}}));
  CAPTURE(op);
  CHECK(largest_gap(row_of(generated(op), 10, 20), {near}) < 2e-6);
  CHECK(largest_gap(row_of(generated(op), 123, 77), {far}) < 2e-6);
}

TEST_CASE("cell-noise measures by any power, to any rank, and can fill its cells", "[noise]") {
  const Node third = generated("cell-noise", {{"shape", 1.5}, {"rank", 3}, {"iterations", 2}, {"seed", 4000000000}});
  CHECK(largest_gap(row_of(third, 10, 20), {0.582599}) < 2e-6);
  CHECK(largest_gap(row_of(generated("cell-noise", {{"shape", 1}, {"palettize", true}}), 10, 20), {0.139699}) < 2e-6);
}

TEST_CASE("cell-noise swaps the greys of its first two ranks across the side of a cell", "[noise]") {
  const auto greys = [](int rank) {
    return row_of(generated("cell-noise", {{"scale", 0.02}, {"rank", rank}, {"palettize", true}}), 0, 0, 4000);
  };
  const std::vector<float> nearest = greys(1), second = greys(2);
  const auto side =
      static_cast<std::size_t>(std::ranges::adjacent_find(nearest, std::not_equal_to{}) - nearest.begin());
  REQUIRE(side < nearest.size());
  CHECK(second[side] == nearest[side + 1]);
  CHECK(second[side + 1] == nearest[side]);
}

TEST_CASE("perlin-noise slices solid noise", "[noise]") {
  CHECK(largest_gap(row_of(generated("perlin-noise", {{"zoff", 3.7}}), 10, 20), {0.469691}) < 2e-6);
}

TEST_CASE("tileable noise-solid repeats, also left of and above the origin", "[noise]") {
  const Node noise = generated("noise-solid", {{"tileable", true},
                                               {"turbulent", true},
                                               {"detail", 4},
                                               {"x-size", 2.5},
                                               {"seed", 9},
                                               {"width", 90},
                                               {"height", 70}});
  const int tile = GENERATE(0, 1, -2);
  CHECK(largest_gap(row_of(noise, 10 + 90 * tile, 20 + 70 * tile), {0.437904}) < 1e-5);
}

TEST_CASE("a small plasma is GEGL's, wherever it lies", "[noise]") {
  const Node plasma = generated("plasma", {{"x", -20}, {"y", -30}, {"width", 65}, {"height", 65}});
  CHECK(cpu().engine().describe(plasma).bounds == Region{-20, -30, 0, 65, 65, 1});
  CHECK(largest_gap(row_of(plasma, -20, -30), {0.592845, 0.844266, 0.857946}) < 2e-6);
  CHECK(largest_gap(row_of(plasma, 1, 13), {0.518053, 0.70008, 0.549573}) < 2e-6);
}

TEST_CASE("the fine passes of a plasma move each new point from the mean of its neighbours", "[noise]") {
  // With 256 steps a side there are seven passes, of which the last moves a channel by up to turbulence / 28.
  const Node plasma = generated("plasma", {{"width", 257}, {"height", 257}, {"turbulence", 0.28}});
  const std::vector<float> row = row_of(plasma, 0, 102, 257);
  double largest = 0;
  for (std::size_t x = 1; x < 256; x += 2) {
    for (std::size_t i = 3 * x; i < 3 * x + 3; ++i)
      largest = std::max(largest, std::abs(row[i] - (row[i - 3] + row[i + 3]) / 2.0));
  }
  CHECK(largest > 0.0095);
  CHECK(largest < 0.010001);

  const Node vast = generated("plasma", {{"width", 1000000000}, {"height", 1000000000}});
  CHECK(largest_gap(row_of(vast, 0, 0), {0.592845, 0.844266, 0.857946}) < 2e-6);
  CHECK_THROWS_WITH(row_of(generated("plasma", {{"x", 2000000000}}), 0, 0), Mentions("2^30"));
}

}  // namespace kiln::test
