#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <cmath>

namespace kiln::test {
namespace {

constexpr Region canvas{0, 0, 0, 61, 61, 1};

/// A white square from 10 to 50 on transparency.
Node white_square() {
  const auto is_inside = [](auto x, auto y, auto...) { return x >= 10 && x <= 50 && y >= 10 && y <= 50 ? 1 : 0; };
  return Graph{}.source(make_image(canvas, rgba, is_inside));
}

Image linear_pixels(const Node& node) { return cpu().render(node, {.format = rgba}); }

Node row_of(const Graph& graph, const std::vector<double>& levels) {
  const Format encoded_grey{.colours = 1, .light = Light::encoded};
  return graph.source(
      make_image({0, 0, 0, std::ssize(levels), 1, 1}, encoded_grey, [&](auto x, auto...) { return levels.at(x); }));
}

}  // namespace

// All values in this file are worked by hand.

TEST_CASE("a bevel lights the side that faces the light, and its flat top by the sine of the elevation", "[style]") {
  const std::vector<Argument> from_the_right{
      {"type", "bump"}, {"blendmode", "multiply"}, {"azimuth", 0}, {"elevation", 30}};
  const Image bump = linear_pixels(white_square().then("bevel", from_the_right));
  CHECK(sample(bump, 30, 30, 0, 0) == Approx(0.5).margin(1e-3));
  CHECK(sample(bump, 48, 30, 0, 0) > 0.85);
  CHECK(sample(bump, 12, 30, 0, 0) == 0);
  CHECK(sample(bump, 12, 30, 0, 3) == 1);
  CHECK(sample(bump, 7, 30, 0, 3) == 0);
}

TEST_CASE("a chamfer has flat slopes", "[style]") {
  const std::vector<Argument> from_the_right{{"blendmode", "multiply"}, {"azimuth", 0}, {"elevation", 0}};
  const Image chamfer = linear_pixels(white_square().then("bevel", from_the_right));
  // The height is 1 at 22 pixels from the edge, and emboss sums six steps of it against a flatness of 1/6.
  CHECK(sample(chamfer, 43, 30, 0, 0) == Approx(6 / 22.0 / std::hypot(6 / 22.0, 1 / 6.0)).margin(0.01));
  CHECK(sample(chamfer, 17, 30, 0, 0) == Approx(0).margin(0.01));
}

TEST_CASE("inner-glow gives a band inside the edge, and nothing else", "[style]") {
  const Image glow = linear_pixels(white_square().then(
      "inner-glow", {{"radius", 0}, {"grow-radius", 3}, {"opacity", 0.5}, {"cover", 50}, {"value", "red"}}));
  CHECK(glow.info().bounds == canvas);
  for (const auto& [x, alpha] : {std::pair{9, 0.0f}, {10, 0.5f}, {12, 0.5f}, {13, 0.0f}})
    CHECK(sample(glow, x, 30, 0, 3) == alpha);
  CHECK(sample(glow, 11, 30, 0, 0) == 1);
  CHECK(sample(glow, 11, 30, 0, 1) == 0);
}

TEST_CASE("styles stacks a fill, a glow, an outline and a shadow", "[style]") {
  const Image styled = linear_pixels(white_square().then("styles", {{"color-fill", "red"},
                                                                    {"enableinnerglow", true},
                                                                    {"ig-radius", 0},
                                                                    {"ig-value", "lime"},
                                                                    {"enableoutline", true},
                                                                    {"outline", 4},
                                                                    {"outline-color", "blue"},
                                                                    {"shadow-opacity", 0.5},
                                                                    {"shadow-radius", 0},
                                                                    {"shadow-x", 3},
                                                                    {"shadow-y", 0}}));
  const auto error_at = [&](int x, const std::vector<float>& pixel) {
    return difference(flat_image({x, 30, 0, 1, 1, 1}, rgba, pixel), styled);
  };
  CHECK(error_at(30, {1, 0, 0, 1}) < 1e-4);
  CHECK(error_at(48, {0, 1, 0, 1}) < 1e-4);
  CHECK(error_at(54, {0, 0, 1, 1}) < 1e-4);
  CHECK(error_at(57, {0, 0, 0, 0.5}) < 1e-4);
  CHECK(sample(styled, 58, 30, 0, 3) == 0);
}

TEST_CASE("styles covers the shapes with a file, and bevels them and their outline", "[style]") {
  const TemporaryFolder folder;
  cpu().engine().save(Graph{}.source(flat_image(canvas, rgb, {0, 1, 0})), folder / "green.png");
  const Image styled = linear_pixels(white_square().then("styles", {{"enableimage", true},
                                                                    {"image-src", folder / "green.png"},
                                                                    {"enablebevel", true},
                                                                    {"bevel-radius", 1},
                                                                    {"bevel-elevation", 30},
                                                                    {"enableoutline", true},
                                                                    {"outline-color", "white"},
                                                                    {"enablespecialoutline", true},
                                                                    {"os-radius", 1},
                                                                    {"os-elevation", 90},
                                                                    {"os-outhigh", 0.25}}));
  CHECK(sample(styled, 30, 30, 0, 0) == Approx(0).margin(1e-3));
  CHECK(sample(styled, 30, 30, 0, 1) == Approx(0.5).margin(1e-3));
  CHECK(sample(styled, 55, 30, 0, 0) == Approx(0.25).margin(1e-3));
}

TEST_CASE("a negative grow-radius shrinks a shadow", "[style]") {
  const Image shadow =
      linear_pixels(white_square().then("dropshadow", {{"x", 10}, {"y", 0}, {"radius", 0}, {"grow-radius", -3}}));
  CHECK(sample(shadow, 57, 30, 0, 3) == 0.5f);
  CHECK(sample(shadow, 58, 30, 0, 3) == 0);
}

TEST_CASE("alpha-clip limits alpha alone, and vibrance adds no colour to grey", "[style]") {
  const Node bright = Graph{}.source(flat_image({0, 0, 0, 1, 1, 1}, rgba, {2, 0.5, 0, 1.5}));
  CHECK(values(linear_pixels(bright.then("alpha-clip"))) == std::vector<float>{2, 0.5, 0, 1});
  CHECK(values(linear_pixels(bright.then("alpha-clip", {{"clip-high", false}}))).back() == 1.5f);

  // Without its chroma, red is the grey of its luminance.
  const Node red = Graph{}.source(flat_image({0, 0, 0, 1, 1, 1}, rgb, {1, 0, 0}));
  const auto grey_of_red = [](auto...) { return 0.222488; };
  CHECK(difference(cpu().render(red.then("vibrance", {{"saturation", 0}, {"vibrance", 50}})), grey_of_red) < 1e-4);
  CHECK(difference(cpu().render(red.then("vibrance", {{"saturation", 0.5}, {"vibrance", -100}})), grey_of_red) < 1e-4);
}

TEST_CASE("threshold with high keeps a range, which aux shifts", "[style]") {
  const Graph graph;
  const Node ramp = row_of(graph, {0.05, 0.15, 0.55, 0.65, 3}), dark = row_of(graph, {0.2, 0.2, 0.2, 0.2, 0.2});
  const auto mask = [&](const std::vector<Argument>& arguments) {
    return values(cpu().render(ramp.then("threshold", arguments)));
  };
  CHECK(mask({{"high", 0.6}}) == std::vector<float>{0, 0, 1, 0, 0});
  CHECK(mask({{"high", 1}}) == std::vector<float>{0, 0, 1, 1, 1});
  CHECK(mask({{"value", 0.25}, {"high", 0.75}, {"aux", dark}}) == std::vector<float>{0, 1, 1, 0, 0});
  CHECK(mask({{"value", 0.25}, {"aux", dark}}) == std::vector<float>{0, 0, 1, 1, 1});
}

TEST_CASE("local-threshold makes a flat area white", "[style]") {
  const Node page = Graph{}.add("rectangle", {{"width", 40}, {"height", 30}, {"color", "#e04080"}});
  const Node mask = page.then("local-threshold", {{"radius", GENERATE(3, 200)}});
  for (const float sample : values(cpu().render(mask))) REQUIRE(sample == Approx(1));
}

TEST_CASE("local-threshold finds marks on dark and on light ground", "[style]") {
  const int samples = GENERATE(1, 4);
  const Node page = Graph{}.source(make_image({-7, 3, 0, 60, 9, 1}, grey, [](auto x, auto...) {
    return (x < 23 ? 0.1 : 0.9) * (x == 5 || x == 40 ? 0.2 : 1);
  }));
  const Image mask = cpu().render(page.then("local-threshold", {{"radius", 3}, {"low", 0.47}, {"aa-factor", samples}}));
  CHECK(mask.info().bounds == Region{-7, 3, 0, 60, 9, 1});
  for (const int x : {5, 40}) CHECK(sample(mask, x, 6, 0, 0) == 0);
  for (const int x : {-7, 9, 44, 52}) CHECK(sample(mask, x, 6, 0, 0) == Approx(1));
}

}  // namespace kiln::test
