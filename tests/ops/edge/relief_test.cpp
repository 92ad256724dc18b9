#include "tests/ops/area_model.hpp"
#include "tests/support/catch.hpp"

#include <cmath>

// The values in these tests are worked by hand.

namespace kiln::test {
namespace {

const Format encoded_heights{.colours = 1, .light = Light::encoded};

/// Black on the left and white on the right, with the step between columns 11 and 12.
Image cliff() {
  return make_image({10, 0, 0, 4, 3, 1}, encoded_heights, [](std::int64_t x, auto...) { return x > 11; });
}

}  // namespace

TEST_CASE("bump-map lights a cliff, wherever the map is moved or repeated", "[relief]") {
  const auto row_for = [](std::vector<Argument> arguments) {
    const Graph graph;
    arguments.insert(arguments.end(), {{"aux", graph.source(cliff())}, {"azimuth", 180}, {"depth", 2}});
    const Node lit = graph.source(flat_image({10, 1, 0, 6, 1, 1}, encoded_heights, {0.5})).then("bump-map", arguments);
    return values(cpu().render(lit, {.format = encoded_heights}));
  };
  const auto are = [](const std::vector<float>& expected) { return Catch::Matchers::Approx(expected).margin(1e-6); };
  // The normal is (-3, 0, 3), which faces the light. Flat ground has the shade sin 45.
  const float lit = 0.5f * std::sqrt(2.0f);
  CHECK_THAT(row_for({}), are({0.5, lit, lit, 0.5, 0.5, 0.5}));
  CHECK_THAT(row_for({{"compensate", false}}), are({lit / 2, 0.5, 0.5, lit / 2, lit / 2, lit / 2}));
  CHECK_THAT(row_for({{"invert", true}, {"ambient", 0.25}}), are({0.5, 0.125, 0.125, 0.5, 0.5, 0.5}));
  CHECK_THAT(row_for({{"offset-x", -2}}), are({0.5, 0.5, 0.5, lit, lit, 0.5}));
  CHECK_THAT(row_for({{"tiled", true}}), are({0, lit, lit, 0, 0, lit}));
}

TEST_CASE("bump-map takes both spellings of sinusoidal", "[relief]") {
  const auto lit_by = [](const char* type) {
    const Node noise = Graph{}.source(random_image({0, 0, 0, 6, 5, 1}, rgb));
    return cpu().render(noise.then("bump-map", {{"aux", noise}, {"type", type}}));
  };
  CHECK(difference(lit_by("sinusoidal"), lit_by("sinusodial")) == 0);
  CHECK(difference(lit_by("sinusoidal"), lit_by("linear")) > 0.01);
}

TEST_CASE("normal-map encodes the normal in the chosen channels", "[relief]") {
  const auto normal_at = [](std::int64_t x, std::vector<Argument> arguments) {
    arguments.emplace_back("scale", 1.5);
    return values(cpu().render(Graph{}.source(cliff()).then("normal-map", arguments),
                               {.region = Region{x, 1, 0, 1, 1, 1}, .format = Format{.light = Light::encoded}}));
  };
  const auto is = [](const std::vector<float>& expected) { return Catch::Matchers::Approx(expected); };
  // A slope of 3/4 has the normal (-0.6, 0, 0.8).
  CHECK_THAT(normal_at(11, {}), is({0.2f, 0.5, 0.9f}));
  CHECK_THAT(normal_at(11, {{"flip-x", true}, {"full-z", true}, {"x-component", "green"}}), is({0.8f, 0.8f, 0.5}));
  CHECK_THAT(normal_at(10, {}), is({0.5, 0.5, 1}));
  CHECK_THAT(normal_at(10, {{"tileable", true}}), is({0.8f, 0.5, 0.9f}));
}

TEST_CASE("image-gradient follows the channel that changes most", "[relief]") {
  const Image slopes = make_image({0, 0, 0, 3, 3, 1}, {.light = Light::encoded},
                                  [](std::int64_t x, std::int64_t y, std::int64_t, int channel) {
                                    return channel == 1 ? 0.7 - 0.15 * x - 0.2 * y : 0.1 * x;
                                  });
  const auto gradient = [&](const char* mode) {
    return values(cpu().render(Graph{}.source(slopes).then("image-gradient", {{"output-mode", mode}}),
                               {.region = Region{1, 1, 0, 1, 1, 1}}));
  };
  const float direction = std::atan2(4.0f, 3.0f);
  CHECK_THAT(gradient("magnitude"), Catch::Matchers::Approx(std::vector{0.5f}));
  CHECK_THAT(gradient("direction"), Catch::Matchers::Approx(std::vector{direction}));
  CHECK_THAT(gradient("both"), Catch::Matchers::Approx(std::vector{0.5f, direction}));
}

}  // namespace kiln::test
