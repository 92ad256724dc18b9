#include "tests/ops/area_model.hpp"
#include "tests/support/catch.hpp"

namespace kiln::test {
namespace {

/// Clear, but for one red pixel at the origin.
Image red_dot(double alpha = 1) {
  return make_image({-6, -6, 0, 13, 13, 1}, rgba, [=](std::int64_t x, std::int64_t y, std::int64_t, int channel) {
    return x != 0 || y != 0 ? 0 : channel == 3 ? alpha : channel == 0 ? 1 : 0;
  });
}

/// The alpha of the dot's shadow, from the dot on, in steps of dx and dy.
std::vector<float> shadow_along(int dx, int dy, const std::vector<Argument>& arguments) {
  const Image shadow = filtered(cpu(), red_dot(), "long-shadow", arguments);
  std::vector<float> alphas(6);
  for (int i = 0; i < 6; ++i) alphas[i] = sample(shadow, i * dx, i * dy, 0, 3);
  return alphas;
}

auto are_near(const std::vector<float>& expected) { return Catch::Matchers::Approx(expected).margin(1e-6); }

}  // namespace

// The values in these tests are worked by hand.

TEST_CASE("long-shadow falls in each direction, and ends within a pixel", "[long-shadow]") {
  const auto [angle, dx, dy] = GENERATE(table<double, int, int>({{0, 1, 0}, {90, 0, 1}, {180, -1, 0}, {-90, 0, -1}}));
  CAPTURE(angle);
  CHECK_THAT(shadow_along(dx, dy, {{"angle", angle}, {"length", 2.25}}), are_near({1, 1, 1, 0.25, 0, 0}));
  CHECK_THAT(shadow_along(-dx, -dy, {{"angle", angle}}), are_near({1, 0, 0, 0, 0, 0}));
}

TEST_CASE("long-shadow covers half of each pixel beside a diagonal", "[long-shadow]") {
  const Image shadow = filtered(cpu(), red_dot(), "long-shadow", {{"angle", -135}, {"style", "infinite"}});
  CHECK(shadow.info().bounds == red_dot().info().bounds);
  CHECK(difference(shadow, [](std::int64_t x, std::int64_t y, std::int64_t, int channel) {
          if (channel < 3) return channel == 0 && x == 0 && y == 0 ? 1.0 : 0.0;
          return x > 0 || y > 0 ? 0 : std::max(1 - std::abs(x - y) / 2.0, 0.0);
        }) < 1e-6);
}

TEST_CASE("long-shadow fades by halves, or along a curve through its midpoint", "[long-shadow]") {
  CHECK_THAT(shadow_along(1, 0, {{"angle", 0}, {"style", "fading"}, {"midpoint", 1}}),
             are_near({1, 0.5, 0.25, 0.125, 0.0625, 0.03125}));
  CHECK_THAT(shadow_along(1, 0, {{"angle", 0}, {"style", "fading-fixed-length"}, {"length", 3}}),
             are_near({1, 0.75, 0.5, 0.25, 0, 0}));
  CHECK_THAT(
      shadow_along(1, 0, {{"angle", 0}, {"style", "fading-fixed-length"}, {"length", 3}, {"midpoint-rel", 0.25}}),
      are_near({1, 0.5, 0.2928932f, 0.1339746f, 0, 0}));
}

TEST_CASE("long-shadow shows, fills or cuts out a translucent input", "[long-shadow]") {
  const auto [composition, red, alpha] = GENERATE(table<std::string, float, float>(
      {{"shadow-plus-image", 1, 0.5}, {"shadow-only", 0, 0.25}, {"shadow-minus-image", 0, 0}}));
  CAPTURE(composition);
  const Image shadow =
      filtered(cpu(), red_dot(0.5), "long-shadow",
               {{"angle", 90}, {"length", 2}, {"color", "rgba(0,0,1,0.5)"}, {"composition", composition}});
  CHECK(sample(shadow, 0, 0, 0, 0) == red);
  CHECK(sample(shadow, 0, 0, 0, 3) == alpha);
  CHECK(sample(shadow, 0, 1, 0, 2) == 1);
  CHECK(sample(shadow, 0, 1, 0, 3) == 0.25);
}

TEST_CASE("long-shadow has GEGL's bounds, and refuses a vast length", "[long-shadow]") {
  const Image square = flat_image({0, 0, 0, 100, 100, 1}, rgba, {1, 1, 1, 1});
  CHECK(described(square, "long-shadow").bounds == Region{0, 0, 0, 174, 172, 1});
  CHECK_THROWS_WITH(described(square, "long-shadow", {{"length", 1e6}}), Mentions("style=infinite"));
}

TEST_CASE("long-shadow is the same in any tiles where alpha falls steadily, which fills the queues", "[long-shadow]") {
  const std::string style = GENERATE("finite", "fading", "fading-fixed-length");
  const std::int64_t width = GENERATE(1, 20);
  CAPTURE(style, width);
  const Image ramp = make_image({3, -9, 0, width, 300, 1}, grey_alpha,
                                [](std::int64_t, std::int64_t y, auto...) { return 0.9 - y * 0.003; });
  const Node shadow = Graph{}.source(ramp).then("long-shadow", {{"style", style}, {"angle", 80}, {"length", 20.5}});
  const Image whole = cpu().render(shadow);
  CHECK(difference(cpu().render(shadow, {}, 17), whole) == 0);
  CHECK(difference(backends().back().render(shadow), whole) < 1e-5);
}

}  // namespace kiln::test
