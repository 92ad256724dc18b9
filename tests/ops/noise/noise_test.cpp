#include "tests/ops/noise/reference_random.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/flat.hpp"

#include <cmath>
#include <numbers>

namespace kiln::test {
namespace {

/// The hash of a position wraps where it passes the origin.
const Region about_origin{-40, -3, 0, 90, 21, 1};

/// A number that tells which pixel is nearest.
double label_at(std::int64_t x, std::int64_t y) {
  return static_cast<double>(std::clamp(x, about_origin.x, about_origin.right() - 1) +
                             100 * std::clamp(y, about_origin.y, about_origin.bottom() - 1));
}

Node labels() {
  return Graph{}.source(
      make_image(about_origin, scalar_data, [](auto x, auto y, auto, int) { return label_at(x, y); }));
}

/// The deviate of that index at a pixel, by the ratio of uniforms.
double gaussian_at(std::int64_t x, std::int64_t y, int index) {
  for (std::uint32_t n = 0;;) {
    const double p = reference_number(x, y, n++) % 65536 / 65535.0;
    double q = 0;
    while (q == 0) q = reference_number(x, y, n++) % 65536 / 65535.0;
    const double z = std::sqrt(8 / std::numbers::e) * (p - 0.5) / q;
    if (z * z <= -4 * std::log(q) && index-- == 0) return z;
  }
}

}  // namespace

TEST_CASE("noise-pick and noise-slur walk as GEGL's do", "[noise]") {
  const Backend backend = GENERATE(from_range(backends()));
  const bool slurs = GENERATE(false, true);
  const Image image =
      backend.render(labels().then(slurs ? "noise-slur" : "noise-pick", {{"pct-random", 70}, {"repeat", 4}}));
  CHECK(image.info().bounds == (slurs ? Region{-44, -3, 0, 98, 25, 1} : about_origin.grown(4, 4)));
  CHECK(difference(image, [&](std::int64_t x, std::int64_t y, auto, int) {
          for (std::uint32_t n = 0; n < 4; ++n) {
            const std::int64_t number = reference_number(x, y, n);
            if (reference_fraction(x, y, n) > 0.7) continue;
            x += !slurs ? number % 3 - 1 : number % 10 == 0 ? -1 : number % 10 / 9;
            y += slurs ? -1 : number % 9 / 3 - 1;
          }
          return label_at(x, y);
        }) == 0);
}

TEST_CASE("noise-spread jumps as GEGL's does", "[noise]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Image image = backend.render(labels().then("noise-spread", {{"amount-x", 59}, {"amount-y", 6}}));
  CHECK(image.info().bounds == about_origin.grown(30, 3));
  CHECK(difference(image, [](std::int64_t x, std::int64_t y, auto, int) {
          const double p = reference_number(x, y, 0) % 61 - 30.0, q = reference_number(x, y, 1) % 7 - 3.0;
          const float turned = reference_fraction(x, y, 2) * (2 * std::numbers::pi_v<float>);
          const double angle = turned - std::numbers::pi_v<float>;
          return label_at(x + std::lround(std::floor(p * std::sin(angle))),
                          y + std::lround(std::floor(q * std::cos(angle))));
        }) == 0);
}

TEST_CASE("noise-rgb draws GEGL's Gaussian numbers", "[noise]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Node plain = Graph{}.source(flat_image(about_origin, rgba, {0.5f, 0.5f, 0.5f, 0.5f}));
  const Image usual = backend.render(plain.then("noise-rgb"));
  CHECK(sample(usual, 0, 0, 0, 0) == Approx(0.366858).margin(1e-6));
  CHECK(sample(usual, 0, 0, 0, 2) == Approx(0.430374).margin(1e-6));

  const Image strong = backend.render(plain.then("noise-rgb", {{"red", 1}, {"green", 0}, {"alpha", 0.1}}));
  CHECK(difference(strong, [](auto x, auto y, auto, int c) {
          return std::clamp(0.5 + std::array{1.0, 0.0, 0.2, 0.1}.at(c) * gaussian_at(x, y, c) / 2, 0.0, 1.0);
        }) < 1e-6);
}

TEST_CASE("noise-rgb passes over a divisor of zero", "[noise]") {
  const Backend backend = GENERATE(from_range(backends()));
  std::int64_t column = 0;
  while (reference_fraction(column, 0, 1) != 0) ++column;
  const Node plain = Graph{}.source(flat_image({column - 9, 0, 0, 20, 1, 1}, scalar_data, {40}));
  CHECK(difference(backend.render(plain.then("noise-rgb", {{"red", 1}})),
                   [](auto x, auto y, auto, int) { return 40 + gaussian_at(x, y, 0) / 2; }) < 1e-6);
}

TEST_CASE("noise-rgb can be uniform, shared by the colours, and in proportion to the value", "[noise]") {
  const Node plain = flat(grey_alpha, {0.25f, 0.5f});
  const Node noisy =
      plain.then("noise-rgb", {{"gaussian", false}, {"independent", false}, {"correlated", true}, {"alpha", 0.5}});
  CHECK(difference(cpu().render(noisy), [](auto x, auto y, auto, int c) {
          const double z = 2.0 * reference_fraction(x, y, c) - 1;
          return c == 0 ? 0.25 * (1 + 0.2 * z) : 0.5 * (1 + 0.5 * z);
        }) < 1e-6);
  CHECK(channels_of(plain.then("noise-rgb")) == 4);
}

TEST_CASE("each slice of a volume has noise of its own", "[noise]") {
  const std::string op = GENERATE("noise-pick", "noise-slur", "noise-spread", "noise-rgb");
  const Node volume = labels().then("crop", {{"depth", 2}}).then(op);
  const std::vector<float> samples = values(cpu().render(volume));
  const auto middle = samples.begin() + static_cast<std::ptrdiff_t>(samples.size() / 2);
  CHECK_FALSE(std::equal(samples.begin(), middle, middle));
}

TEST_CASE("simplex-noise has GEGL's values, and each layer is a finer and weaker copy", "[noise]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const auto noise = [&](const std::vector<Argument>& arguments) {
    return backend.render(Graph{}.add("simplex-noise", arguments), {.region = Region{-130, -80, 0, 260, 160, 1}});
  };
  const Image plain = noise({});
  CHECK(sample(plain, 10, 20, 0, 0) == Approx(-0.214258).margin(2e-6));
  CHECK(sample(plain, 123, 77, 0, 0) == Approx(-0.101213).margin(2e-6));

  constexpr double seed = 4000000001;
  const Image coarse = noise({{"seed", seed}}), fine = noise({{"seed", seed}, {"scale", 2}});
  CHECK(difference(coarse, noise({{"seed", seed - 1}})) > 0.1);
  CHECK(difference(noise({{"seed", seed}, {"iterations", 2}}), [&](auto x, auto y, auto z, int c) {
          return sample(coarse, x, y, z, c) + sample(fine, x, y, z, c) / 2;
        }) < 1e-6);
}

TEST_CASE("the high bits of simplex-noise's seed count", "[noise]") {
  const auto noise = [](double seed) {
    return cpu().render(Graph{}.add("simplex-noise", {{"seed", seed}}), {.region = Region{0, 0, 0, 100, 100, 1}});
  };
  for (const double bit : {0x1p16, 0x1p31}) CHECK(difference(noise(5), noise(5 + bit)) > 0.1);
}

}  // namespace kiln::test
