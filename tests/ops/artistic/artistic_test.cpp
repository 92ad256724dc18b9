#include "tests/ops/area_model.hpp"
#include "tests/support/catch.hpp"

#include <cmath>

namespace kiln::test {
namespace {

const Format encoded_grey{.colours = 1, .light = Light::encoded};

Image row_of(const Format& format, const std::vector<float>& samples) {
  const int channels = format.channels();
  return make_image(
      {0, 0, 0, std::ssize(samples) / channels, 1, 1}, format,
      [&](std::int64_t x, std::int64_t, std::int64_t, int channel) { return samples[x * channels + channel]; });
}

auto are_within(double margin, const std::vector<float>& expected) {
  return Catch::Matchers::Approx(expected).margin(margin);
}

/// A dark line on a light ground.
const std::vector<float> dark_line{0.8f, 0.8f, 0.7f, 0.5f, 0.1f, 0.3f, 0.6f, 0.8f};

}  // namespace

TEST_CASE("softglow screens a flat grey with half of the brightness, and keeps light above white", "[artistic]") {
  // Worked by hand. Middle grey is 0.21404 in linear light, and the middle of the curve that picks highlights.
  const auto glowing = [](float light) {
    return sample(filtered(cpu(), flat_image({-7, -7, 0, 15, 15, 1}, grey, {light}), "softglow",
                           {{"glow-radius", 2}, {"brightness", 0.8}}),
                  0, 0, 0, 0);
  };
  CHECK(glowing(0.21404f) == Approx(0.21404 + 0.4 * (1 - 0.21404)).margin(1e-4));
  CHECK(glowing(3) == 3);
}

TEST_CASE("cartoon and photocopy give GEGL's pixels for a dark line", "[artistic]") {
  const Image line = row_of(grey, dark_line);
  CHECK_THAT(values(filtered(cpu(), line, "cartoon", {{"mask-radius", 2.2}, {"pct-black", 0.1}})),
             are_within(1e-3, {0.7997f, 0.7826f, 0.6821f, 0.4671f, 0.0005f, 0.1379f, 0.5826f, 0.7655f}));
  CHECK_THAT(values(filtered(cpu(), line, "photocopy", {{"mask-radius", 2.2}, {"sharpness", 1}})),
             are_within(1e-3, {1.0000f, 1.0000f, 1.0000f, 1.0000f, 0.1863f, 1.0000f, 1.0000f, 1.0000f}));
}

TEST_CASE("cartoon finds no darkness in a flat picture, and photocopy no NaN in a black one", "[artistic]") {
  const Image flat = flat_image({0, 0, 0, 9, 7, 1}, grey, {0.3f}), black = flat_image({0, 0, 0, 9, 7, 1}, grey, {0});
  CHECK(difference(filtered(cpu(), flat, "cartoon", {{"mask-radius", 30}, {"pct-black", 1}}), flat) < 1e-5);
  // The ratio is 1, which is a quarter of the way up a ramp of width 1.
  CHECK(difference(filtered(cpu(), black, "photocopy"), [](auto...) { return 0.25; }) == 0);
}

TEST_CASE("edge-neon gives GEGL's pixels where a line darkens, and keeps alpha", "[artistic]") {
  CHECK_THAT(values(filtered(cpu(), row_of(grey, dark_line), "edge-neon", {{"radius", 3}})),
             are_within(1e-4, {0.0036f, 0.0234f, 0.1113f, 0.1643f, 0.0120f, 0, 0, 0}));
  CHECK(values(filtered(cpu(), row_of(grey_alpha, {0.5, 0.25}), "edge-neon")) == std::vector<float>{0, 0.25});
}

TEST_CASE("edge-neon has Deriche's weights at a large radius, and a NaN spoils only its own pixel", "[artistic]") {
  constexpr double radius = 400, step = 0.001;
  std::vector<float> samples(300, 0);
  samples.front() = step;
  samples[200] = NAN;
  const Image lines = filtered(cpu(), row_of(encoded_grey, samples), "edge-neon", {{"radius", radius}});
  // The first pixel is repeated for ever, so each other one gets the tail of the published curve.
  const auto tail_from = [&, std_dev = (radius + 1) / std::sqrt(2 * std::log(255))](int first) {
    double sum = 0;
    for (int tap = first; tap < 14 * std_dev; ++tap) {
      const double z = tap / std_dev;
      sum += (0.6472 * std::cos(0.6719 * z) + 4.531 * std::sin(0.6719 * z)) * std::exp(-1.527 * z) -
             (0.6494 * std::cos(2.072 * z) + 0.9557 * std::sin(2.072 * z)) * std::exp(-1.516 * z);
    }
    return sum;
  };
  for (const int x : {1, 100, 299}) CHECK(sample(lines, x, 0, 0, 0) == Approx(step * tail_from(x)).margin(2e-6));
}

TEST_CASE("oilify weights each sample by a power of its bin's count", "[artistic]") {
  // Worked by hand. With the edge repeated, the middle pixel's disc holds it three times, and each neighbour once.
  const Image row = row_of(grey, {0.1f, 0.5f, 0.8f});
  const auto middle = [&](std::vector<Argument> arguments) {
    arguments.insert(arguments.end(), {{"mask-radius", 1}, {"intensities", 8}});
    return sample(filtered(cpu(), row, "oilify", arguments), 1, 0, 0, 0);
  };
  CHECK(middle({{"exponent", 1}}) == Approx((0.1 + 3 * 0.5 + 0.8) / 5));
  CHECK(middle({{"exponent", 3}}) == Approx((0.1 + 27 * 0.5 + 0.8) / 29));
  // The bins are 0, 3 and 5 of 7.
  CHECK(middle({{"exponent", 3}, {"use-inten", false}}) == Approx((27 * 3 + 5) / 29.0 / 7));
}

TEST_CASE("oilify's weights stay finite for the largest brush", "[artistic]") {
  const Image flat = flat_image({0, 0, 0, 2, 1, 1}, grey, {4});
  CHECK(difference(filtered(cpu(), flat, "oilify", {{"mask-radius", 100}, {"exponent", 20}}), flat) < 1e-5);
}

TEST_CASE("value-propagate spreads what each mode picks", "[artistic]") {
  // Worked by hand.
  const auto spread = [](const std::vector<Argument>& arguments) {
    return values(filtered(cpu(), row_of(encoded_grey, {0.25, 1, 0.5, 0}), "value-propagate", arguments));
  };
  CHECK(spread({}) == std::vector<float>{1, 1, 1, 0.5});
  CHECK(spread({{"left", false}, {"rate", 0.5}}) == std::vector<float>{0.25, 1, 0.75, 0.25});
  CHECK(spread({{"upper-threshold", 0.6}}) == std::vector<float>{0.25, 1, 1, 0.5});
  CHECK(spread({{"mode", "black"}}) == std::vector<float>{0.25, 0.25, 0, 0});
  CHECK(spread({{"mode", "middle"}}) == std::vector<float>{0.625, 0.625, 0.5, 0.25});
  CHECK(spread({{"mode", "color"}, {"color", "black"}}) == std::vector<float>{0.25, 1, 0, 0});
  CHECK(spread({{"mode", "color-peak"}, {"color", "black"}}) == std::vector<float>{0, 0, 0.5, 0});

  const Image fading = row_of({.colours = 1, .alpha = Alpha::straight, .light = Light::encoded}, {0.25, 1, 0.5, 0.5});
  CHECK(values(filtered(cpu(), fading, "value-propagate", {{"mode", "opaque"}})) ==
        std::vector<float>{0.25, 1, 0.25, 1});
  CHECK(values(filtered(cpu(), fading, "value-propagate", {{"mode", "transparent"}, {"value", false}})) ==
        std::vector<float>{0.25, 0.5, 0.5, 0.5});
}

}  // namespace kiln::test
