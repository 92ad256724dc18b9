#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <algorithm>

// The expected values are worked by hand.

namespace kiln::test {
namespace {

constexpr Region brushed_sheet{0, 0, 0, 24, 22};

Image brushed(const std::vector<Argument>& arguments, const Image& below = flat_image(brushed_sheet, grey, {0})) {
  return cpu().render(Graph{}.source(below).then("path", arguments));
}

TEST_CASE("path fills on encoded values, and keeps the input's channels", "[vector]") {
  const Image result = brushed({{"d", "M4 4 H20 V12 H4"}}, flat_image(brushed_sheet, grey, {1}));
  REQUIRE(result.info().format.channels() == 1);
  // Encoded, the white becomes 0.4.
  CHECK(sample(result, 4, 4, 0, 0) == Approx(0.132868).epsilon(1e-4));
  CHECK(sample(result, 3, 4, 0, 0) == Approx(1));
}

TEST_CASE("a dab of path fades with the square of the distance", "[vector]") {
  // Dabs are a tenth of the width apart, so there is just one, in the middle of pixel (10, 10).
  const Image result =
      brushed({{"d", "M9.5 10.5 h1.5"}, {"stroke", "white"}, {"stroke-width", 10}, {"stroke-opacity", 0.5}});
  CHECK(difference(result, [](auto x, auto y, auto /*z*/, int /*channel*/) {
          const double squared = (x - 10) * (x - 10) + (y - 10) * (y - 10);
          return 0.5 * std::clamp((25 - squared) / (25 - 9), 0.0, 1.0);
        }) <= 1e-6);
}

TEST_CASE("path strokes level lines and the side that closes a contour", "[vector]") {
  const Image result =
      brushed({{"d", "M4 4 H20 V18 H4 z"}, {"fill-opacity", 0}, {"stroke", "white"}, {"stroke-hardness", 1}});
  for (const int at : {2, 3, 4, 5}) {
    const float expected = at == 3 || at == 4 ? 1 : 0;
    CHECK(sample(result, 12, at, 0, 0) == expected);
    CHECK(sample(result, at, 12, 0, 0) == expected);
  }
}

TEST_CASE("a translucent stroke of path tints what it covers", "[vector]") {
  const Image result = brushed({{"d", "M4 10.5 H20"}, {"stroke", Colour{1, 0, 0, 0.5f}}, {"stroke-opacity", 2}},
                               flat_image(brushed_sheet, rgba, {0, 0, 1, 1}));
  CHECK(sample(result, 12, 10, 0, 0) == Approx(0.5));
  CHECK(sample(result, 12, 10, 0, 2) == Approx(0.5));
  CHECK(sample(result, 12, 10, 0, 3) == Approx(1));
}

TEST_CASE("path's bounds hold its stroke, whose length is limited", "[vector]") {
  const auto bounds_for = [](const char* d) {
    return cpu().engine().describe(Graph{}.add("path", {{"d", d}, {"stroke", "red"}, {"stroke-width", 3}})).bounds;
  };
  CHECK(bounds_for("M10 10 L20 30") == Region{8, 8, 0, 14, 24});
  CHECK_THROWS_WITH(bounds_for("M0 0 H1e7"), Mentions("at most 1258291 pixels long"));
}

}  // namespace
}  // namespace kiln::test
