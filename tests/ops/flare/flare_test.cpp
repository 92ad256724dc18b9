#include "tests/ops/pattern/generated.hpp"
#include "tests/support/catch.hpp"

// The expected pixels are those of GEGL 0.4.42, on a picture at the origin.

namespace kiln::test {
namespace {

Node backdrop(const Region& bounds, float value) {
  return Graph{}.source(flat_image(bounds, {.colours = 1, .light = Light::encoded}, {value}));
}

}  // namespace

TEST_CASE("supernova gives GEGL's rays, measured from the input's corner", "[flare]") {
  const Node star = backdrop({-7, 9, 0, 100, 80, 1}, 64 / 255.0f)
                        .then("supernova", {{"radius", 5}, {"random-hue", 100}, {"seed", 7}});
  CHECK(largest_gap(row_of(star, 3, 29), {0.260491, 0.336873, 0.347636}) < 1e-5);
  CHECK(largest_gap(row_of(star, 46, 50), {0.29664, 0.389358, 1}) < 1e-5);
}

TEST_CASE("lens-flare has the glow, the ring and the ghosts of GEGL's", "[flare]") {
  const Node flare = backdrop({-50, 0, 0, 500, 350, 1}, 0).then("lens-flare", {{"pos-x", 0.25}, {"pos-y", 0.3}});
  const auto gap_at = [&](int x, int y, const std::vector<double>& expected) {
    return largest_gap(row_of(flare, x - 50, y), expected);
  };
  CHECK(gap_at(125, 105, {1, 0.998, 0.998}) < 0.02);
  CHECK(gap_at(135, 105, {0.946, 0.751, 0.753}) < 0.02);
  CHECK(gap_at(150, 105, {0.693, 0.366, 0.372}) < 0.02);
  CHECK(gap_at(167, 105, {0.611, 0.264, 0.238}) < 0.02);
  CHECK(gap_at(175, 105, {0.372, 0.2, 0.204}) < 0.02);
  CHECK(gap_at(225, 160, {0.264, 0.156, 0.08}) < 0.02);
  CHECK(gap_at(375, 270, {0.027, 0.051, 0}) < 0.02);
  CHECK(row_of(flare, 440, 10) == std::vector<float>{0, 0, 0});
}

TEST_CASE("the flares keep light above white, and need a size", "[flare]") {
  const char* op = GENERATE("supernova", "lens-flare");
  CHECK(largest_gap(row_of(backdrop({0, 0, 0, 900, 9, 1}, 3).then(op), 0, 0), {3, 3, 3}) < 0.15);
  CHECK_THROWS_WITH(row_of(generated("color").then(op), 0, 0), Mentions("unbounded"));
}

}  // namespace kiln::test
