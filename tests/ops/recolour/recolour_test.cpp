#include "tests/support/catch.hpp"
#include "tests/support/flat.hpp"

// Expected values are worked by hand, unless a comment says that GEGL 0.4.42 gave them.

namespace kiln::test {
namespace {

/// Its hue is 20 degrees. In HSV it has a saturation of 0.75, and in HSL one of 0.6 with a lightness of 0.5.
Node orange() { return flat(encoded_rgba, {0.8f, 0.4f, 0.2f, 0.5f}); }

Node encoded_mid_grey() { return flat({.colours = 1, .light = Light::encoded}, {0.5f}); }

/// How far a row of linear RGBA pixels is from these samples.
double distance_of_row(const Node& node, const std::vector<double>& samples) {
  const Image row = cpu().render(node, {.format = rgba});
  return difference(row, [&](auto x, auto, auto, int c) { return samples.at(4 * (x - row.info().bounds.x) + c); });
}

}  // namespace

TEST_CASE("alien-map sends components through sines", "[recolour]") {
  // sin(0.6 pi) is 0.951057, and cos(0.2 pi) is 0.809017.
  const Node in_rgb = orange().then("alien-map", {{"cpn-2-phaseshift", 90}, {"cpn-3-keep", true}});
  CHECK(distance_from(in_rgb, encoded_rgba, {0.975528, 0.904508, 0.2, 0.5}) < 1e-5);
  // A frequency of 0 makes the hue half a turn, which is cyan.
  const Node in_hsl =
      orange().then("alien-map", {{"color-model", "hsl"}, {"cpn-1-frequency", 0}, {"cpn-2-keep", true}});
  CHECK(distance_from(in_hsl, encoded_rgba, {0.2, 0.8, 0.8, 0.5}) < 1e-5);
  CHECK(channels_of(encoded_mid_grey().then("alien-map")) == 1);
  CHECK(channels_of(encoded_mid_grey().then("alien-map", {{"cpn-2-frequency", 2}})) == 3);
}

TEST_CASE("color-exchange shifts the colours that are near in every channel", "[recolour]") {
  const auto exchanged = [](double red_threshold) {
    return orange().then("color-exchange",
                         {{"from-color", "#996633"}, {"to-color", "#ff3366"}, {"red-threshold", red_threshold}});
  };
  CHECK(distance_from(exchanged(0.2), encoded_rgba, {1, 0.2, 0.4, 0.5}) < 1e-5);
  CHECK(distance_from(exchanged(0.19), encoded_rgba, {0.8, 0.4, 0.2, 0.5}) < 1e-6);
}

TEST_CASE("red-eye-removal rebuilds red from green and blue", "[recolour]") {
  CHECK(distance_from(orange().then("red-eye-removal"), encoded_rgba, {0.427273, 0.4, 0.2, 0.5}) < 1e-5);
  CHECK(distance_from(orange().then("red-eye-removal", {{"threshold", 0.39}}), encoded_rgba, {0.8, 0.4, 0.2, 0.5}) <
        1e-6);
}

TEST_CASE("the svg ops apply the matrices of Filter Effects to premultiplied colours", "[recolour]") {
  const Node red = flat(rgba, {1, 0, 0, 0.5f});
  const auto check = [&](const char* op, const char* values, const std::vector<double>& expected) {
    CAPTURE(op, values);
    CHECK(distance_from(red.then(op, {{"values", values}}), rgba, expected) < 1e-6);
  };
  check("svg-matrix", "0 0 0 0 0.1, 1 0 0 0 0, 0 0 0 0.5 0, 0 0 0 1 0.5", {0.1, 0.5, 0.25, 1});
  check("svg-matrix", "", {1, 0, 0, 0.5});
  check("svg-saturate", "0", {0.213, 0.213, 0.213, 0.5});
  check("svg-saturate", "2", {1.787, -0.213, -0.213, 0.5});
  check("svg-huerotate", "90", {0, 0.356, -0.574, 0.5});
  CHECK(distance_from(red.then("svg-luminancetoalpha"), rgba, {0, 0, 0, 0.10625}) < 1e-6);
  CHECK(distance_from(flat(grey, {0.25f}).then("svg-luminancetoalpha"), rgba, {0, 0, 0, 0.25}) < 1e-6);
  CHECK(channels_of(flat(grey, {0.25f}).then("svg-huerotate", {{"values", "50"}})) == 1);
  CHECK_THROWS_WITH(cpu().render(red.then("svg-matrix", {{"values", "1 0 0"}})),
                    Mentions("has 3 numbers, and needs 20"));
}

TEST_CASE("color-rotate maps one arc of hues onto another", "[recolour]") {
  const auto check = [](const Node& source, const std::vector<Argument>& arguments,
                        const std::vector<double>& expected) {
    CHECK(distance_from(source.then("color-rotate", arguments), encoded_rgba, expected) < 1e-5);
  };
  // Halfway along an arc through red, to halfway between green and blue, by the short way and by the long one.
  check(orange(), {{"src-from", 340}, {"src-to", 60}, {"dest-from", 120}, {"dest-to", 240}}, {0.2, 0.8, 0.8, 0.5});
  check(orange(), {{"src-from", 340}, {"src-to", 60}, {"dest-from", 120}, {"dest-to", 240}, {"dest-clockwise", true}},
        {0.8, 0.2, 0.2, 0.5});
  check(orange(), {{"src-from", 30}, {"dest-from", 120}}, {0.8, 0.4, 0.2, 0.5});
  check(orange(), {{"src-from", 20}, {"src-to", 20}, {"dest-from", 120}}, {0.2, 0.8, 0.2, 0.5});
  check(encoded_mid_grey(), {{"dest-from", 240}, {"saturation", 0.5}}, {0.5, 0.25, 0.25, 1});
  check(encoded_mid_grey(), {{"dest-from", 240}, {"saturation", 0.5}, {"gray-mode", "treat-as"}}, {0.25, 0.25, 0.5, 1});
}

TEST_CASE("color-warp moves a pair's colour all the way, and others less", "[recolour]") {
  const auto warped = [](const std::vector<float>& pixel, double amount) {
    return flat(rgba, pixel)
        .then("color-warp",
              {{"from-0", "rgb(0.5,0.25,0.1)"}, {"to-0", "rgb(0.2,0.3,0.6)"}, {"weight-0", 400}, {"amount", amount}});
  };
  CHECK(distance_from(warped({0.5f, 0.25f, 0.1f, 0.5f}, 1), rgba, {0.2, 0.3, 0.6, 0.5}) < 1e-5);
  // GEGL gave this colour.
  CHECK(distance_from(warped({0.6f, 0.2f, 0.1f, 0.5f}, 0.8), rgba, {0.495557, 0.220056, 0.242308, 0.5}) < 2e-5);
}

TEST_CASE("noise-hsv and noise-cie-lch give the pixels that GEGL gave", "[recolour]") {
  const Node pair = Graph{}.source(flat_image({-3, 2, 0, 2, 1, 1}, rgba, {0.6f, 0.2f, 0.1f, 0.5f}));
  const Node in_hsv = pair.then(
      "noise-hsv", {{"hue-distance", 90}, {"saturation-distance", 0.3}, {"value-distance", 0.2}, {"seed", 3}});
  CHECK(distance_of_row(in_hsv, {0.584199, 0.0972247, 0.353609, 0.5, 0.795415, 0.283832, 0.256357, 0.5}) < 2e-5);
  CHECK(distance_of_row(pair.then("noise-cie-lch", {{"seed", 3}}),
                        {0.572815, 0.180379, 0.0935652, 0.5, 0.8538, 0.525944, 0.415428, 0.5}) < 2e-5);
  const Node greys = Graph{}.source(flat_image({0, 0, 0, 3, 1, 1}, grey, {0.5f}));
  CHECK(distance_of_row(greys.then("noise-hsv", {{"saturation-distance", 0.9}}),
                        {0.476048, 0.401059, 0.431564, 1, 0.504247, 0.504247, 0.504247, 1, 0.410923, 0.538303, 0.482324,
                         1}) < 2e-5);
}

TEST_CASE("noise-hsv keeps light above white", "[recolour]") {
  // A change of 0.04 in the encoded value is at most 5% of this light.
  CHECK(distance_from(flat(rgb, {4, 4, 4}).then("noise-hsv", {{"saturation-distance", 0}}), rgb, {4, 4, 4}) < 0.06);
}

}  // namespace kiln::test
