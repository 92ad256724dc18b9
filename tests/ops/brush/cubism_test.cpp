#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <array>

namespace kiln::test {
namespace {

/// Red rises along x and green along y, from the corner.
Node cubist_ramps(std::int64_t left, std::int64_t top) {
  const Image ramps = make_image({left, top, 0, 32, 24}, rgb, [&](auto x, auto y, auto /*z*/, int channel) {
    return std::array{(x - left) / 32.0, (y - top) / 24.0, 0.5}.at(channel);
  });
  return Graph{}.source(ramps).then("cubism", {{"tile-size", 6}, {"seed", 3}});
}

TEST_CASE("cubism gives the pixels that GEGL gave, counted from the input's corner", "[brush]") {
  const int left = GENERATE(0, -1000), top = left / 3;
  const Image result = cpu().render(cubist_ramps(left, top));
  const auto check_pixel = [&](int x, int y, const std::array<double, 4>& expected) {
    for (int c = 0; c < 4; ++c) CHECK(sample(result, left + x, top + y, 0, c) == Approx(expected.at(c)).margin(1e-5));
  };
  check_pixel(0, 0, {0.01476026, 0.02139169, 0.3425572, 0.6851144});
  check_pixel(9, 5, {0.19191083, 0.353708, 0.48991835, 0.9798367});
  check_pixel(17, 12, {0.5870641, 0.5228973, 0.48792306, 0.9758461});
  check_pixel(31, 23, {0.93081164, 0.73725843, 0.48317194, 0.9663439});
}

TEST_CASE("cubism adds only the channels that its background needs", "[brush]") {
  const Node picture = Graph{}.source(random_image({0, 0, 0, 9, 7}, grey));
  const auto channels_on = [&](const char* background) {
    return cpu().engine().describe(picture.then("cubism", {{"bg-color", background}})).format.channels();
  };
  CHECK(channels_on("white") == 1);
  CHECK(channels_on("transparent") == 2);
  CHECK(channels_on("red") == 3);
}

TEST_CASE("cubism leaves only the background if its squares are too small, and refuses too many", "[brush]") {
  const Node picture = Graph{}.source(random_image({0, 0, 0, 9, 7}, grey));
  CHECK(values(cpu().render(picture.then("cubism", {{"tile-size", 0}, {"bg-color", "white"}}))) ==
        std::vector<float>(63, 1));
  const Node vast = Graph{}.add("rectangle", {{"width", 1e5}, {"height", 1e5}});
  CHECK_THROWS_WITH(cpu().engine().describe(vast.then("cubism")), Mentions("raise tile-size"));
}

}  // namespace
}  // namespace kiln::test
