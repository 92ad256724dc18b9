#include "tests/ops/area_model.hpp"
#include "tests/support/catch.hpp"

#include <fmt/format.h>

#include <cmath>
#include <random>

namespace kiln::test {
namespace {

using Sides = std::array<int, 3>;

/// The values under a shape, sorted. An even side has its odd voxel before the centre, unless `reflected`.
std::vector<double> sorted_around(const Pattern& image, const std::array<std::int64_t, 3>& at, const Sides& size,
                                  const std::string& shape, bool reflected) {
  std::vector<double> found;
  for (int i = 0; i < size[0] * size[1] * size[2]; ++i) {
    const Sides point{i % size[0], i / size[0] % size[1], i / size[0] / size[1]};
    std::array<std::int64_t, 3> from = at;
    double distance = 0;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      distance += std::pow(std::abs((point[axis] + 0.5) / size[axis] * 2 - 1), shape == "ball" ? 2 : 1);
      from[axis] += (point[axis] - size[axis] / 2) * (reflected ? -1 : 1);
    }
    if (shape == "box" || distance <= 1 + 1e-9) found.push_back(image(from[0], from[1], from[2], 0));
  }
  std::ranges::sort(found);
  return found;
}

struct BlurCase {
  std::string shape;
  int radius = 0;
  double percentile = 50, alpha_percentile = 50;
  bool high_precision = false;
};

double weighted_percentile(std::vector<std::pair<double, double>> weighted, double share) {
  std::ranges::sort(weighted);
  double total = 0, sum = 0;
  for (const auto& [value, weight] : weighted) total += weight;
  for (const auto& [value, weight] : weighted) {
    sum += weight;
    if (sum >= std::max(std::ceil(share * total), 1.0)) return value;
  }
  return 0;
}

Pattern median_blur_model(const Pattern& image, const BlurCase& test) {
  return [=](std::int64_t x, std::int64_t y, std::int64_t z, int channel) {
    const int r = std::abs(test.radius);
    std::vector<std::pair<double, double>> weighted;
    for (int v = -r; v <= r; ++v) {
      for (int u = -r; u <= r; ++u) {
        if (test.shape == "circle" && u * u + v * v > r * r + r) continue;
        if (test.shape == "diamond" && std::abs(u) + std::abs(v) > r) continue;
        const double value = image(x + u, y + v, z, channel), alpha = image(x + u, y + v, z, 3);
        const bool is_highlight = channel < 3 && value >= 1.002;
        weighted.emplace_back(
            test.high_precision || is_highlight ? value : std::round(std::clamp(value, 0.0, 1.0) * 255) / 255,
            channel == 3 ? 1 : std::round(alpha * (test.high_precision ? 1024 : 255)));
      }
    }
    const double share = (channel == 3 ? test.alpha_percentile : test.percentile) / 100;
    return weighted_percentile(weighted, test.radius < 0 ? 1 - share : share);
  };
}

/// The backends that need no kernel, which would take long to build for each of many cases.
std::span<const Backend> simd_backends() {
  return std::span{backends()}.first(static_cast<std::size_t>(best_simd()) + 1);
}

}  // namespace

TEST_CASE("erode, dilate and median pick from the sorted neighbourhood", "[rank]") {
  const std::string op = GENERATE("erode", "dilate", "median");
  const auto [size, shape, edge] = GENERATE(table<Sides, std::string, std::string>({{{3, 3, 3}, "box", "clamp"},
                                                                                    {{3, 3, 3}, "diamond", "clamp"},
                                                                                    {{4, 1, 2}, "box", "none"},
                                                                                    {{1, 70, 1}, "box", "mirror"},
                                                                                    {{6, 5, 7}, "box", "clamp"},
                                                                                    {{21, 6, 5}, "ball", "mirror"},
                                                                                    {{5, 5, 5}, "ball", "none"}}));
  const std::string sides = fmt::format("{}", fmt::join(size, "x"));
  CAPTURE(op, sides, shape, edge);
  const Image noise = random_image({-3, 2, 1, 21, 18, 19}, scalar_data);
  // Of both signs, and with many ties.
  const Image volume = make_image(noise.info().bounds, scalar_data, [&](auto x, auto y, auto z, int) {
    return std::floor(sample(noise, x, y, z, 0) * 700) - 300;
  });
  const Pattern all = extended(volume, edge);
  const Image expected =
      make_image(volume.info().bounds, scalar_data, [&, size = size, shape = shape](auto x, auto y, auto z, int) {
        const std::vector<double> around = sorted_around(all, {x, y, z}, size, shape, op == "dilate");
        return op == "erode" ? around.front() : op == "dilate" ? around.back() : around[around.size() / 2];
      });
  for (const Backend& backend : backends()) {
    CAPTURE(backend);
    CHECK(difference(filtered(backend, volume, op, {{"size", sides}, {"shape", shape}, {"abyss-policy", edge}}),
                     expected) == 0);
  }
}

TEST_CASE("erode and dilate pass over NaN, and median counts it greatest", "[rank]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const auto line = [](const std::vector<double>& numbers) {
    return make_image({0, 0, 0, 7, 1, 1}, scalar_data, [=](auto x, auto, auto, int) { return numbers[x]; });
  };
  const Image holed = line({1, -NAN, 3, 2, NAN, NAN, NAN});
  CHECK(difference(filtered(backend, holed, "erode"), line({1, 1, 2, 2, 2, NAN, NAN})) == 0);
  CHECK(difference(filtered(backend, holed, "dilate"), line({1, 3, 3, 3, 2, NAN, NAN})) == 0);
  CHECK(difference(filtered(backend, holed, "median"), line({1, 3, 3, 3, NAN, NAN, NAN})) == 0);
}

TEST_CASE("median is right for every small size and shape", "[rank]") {
  const std::string shape = GENERATE("box", "ball", "diamond");
  const Sides size =
      GENERATE(Sides{1, 1, 1}, Sides{2, 1, 1}, Sides{1, 1, 5}, Sides{9, 1, 3}, Sides{3, 2, 1}, Sides{3, 3, 2},
               Sides{1, 7, 3}, Sides{4, 5, 3}, Sides{5, 5, 5}, Sides{5, 5, 9}, Sides{7, 6, 7});
  const std::string sides = fmt::format("{}", fmt::join(size, "x"));
  CAPTURE(sides, shape);
  // Its rows are longer than a run of the CPU's, and its other sides are no multiple of the pixels that share work.
  const Image volume = random_image({2, -1, 0, 67, 3, 3}, scalar_data);
  const Pattern all = extended(volume, "loop");
  const Image expected = make_image(volume.info().bounds, scalar_data, [&](auto x, auto y, auto z, int) {
    const std::vector<double> around = sorted_around(all, {x, y, z}, size, shape, false);
    return around[around.size() / 2];
  });
  for (const Backend& backend : simd_backends()) {
    CAPTURE(backend);
    CHECK(difference(filtered(backend, volume, "median", {{"size", sides}, {"shape", shape}, {"abyss-policy", "loop"}}),
                     expected) == 0);
  }
}

TEST_CASE("median orders infinities, both zeros and NaN of either sign", "[rank]") {
  const std::vector<double> ascending{-HUGE_VAL, -1, -0.0, 0.0, 1, HUGE_VAL, NAN, -NAN};
  std::mt19937 random{1};
  const Image ranks =
      make_image({0, 0, 0, 40, 9, 1}, scalar_data, [&](auto x, auto, auto, int) { return (random() % 3 + x / 5) % 8; });
  const Image picture = make_image(ranks.info().bounds, scalar_data, [&](auto... at) {
    return ascending[static_cast<std::size_t>(sample(ranks, at...))];
  });
  for (const Backend& backend : backends()) {
    CAPTURE(backend);
    const Image result = filtered(backend, picture, "median");
    int wrong = 0;
    for (int i = 0; i < 40 * 9; ++i) {
      const double rank = sorted_around(extended(ranks, "clamp"), {i % 40, i / 40, 0}, {3, 3, 1}, "box", false)[4];
      const double wanted = ascending[static_cast<std::size_t>(rank)], found = sample(result, i % 40, i / 40, 0, 0);
      const bool is_same = found == wanted && std::signbit(found) == std::signbit(wanted);
      wrong += is_same || (std::isnan(found) && std::isnan(wanted)) ? 0 : 1;
    }
    CHECK(wrong == 0);
  }
}

TEST_CASE("a picture has no neighbours along z", "[rank]") {
  const Image flat = flat_image({0, 0, 0, 5, 5, 1}, scalar_data, {7});
  const Image eroded = filtered(cpu(), flat, "erode", {{"size", "3"}, {"abyss-policy", "none"}});
  CHECK(sample(eroded, 2, 2, 0, 0) == 7);
  CHECK(sample(eroded, 0, 2, 0, 0) == 0);
  CHECK(sample(filtered(cpu(), flat, "erode", {{"size", "1001"}}), 0, 0, 0, 0) == 7);
}

TEST_CASE("a neighbourhood that is empty or too large is refused", "[rank]") {
  const Image volume = flat_image({0, 0, 0, 2, 2, 2}, scalar_data, {0});
  CHECK_THROWS_WITH(described(volume, "erode", {{"size", "0x3x3"}}), Mentions("from 1x1x1"));
  CHECK_THROWS_WITH(described(volume, "dilate", {{"size", "256"}}), Mentions("1001x1001x255"));
  CHECK_THROWS_WITH(described(volume, "median", {{"size", "129"}}), Mentions("limit is 2097152"));
  CHECK_THROWS_WITH(described(volume, "median", {{"size", "2"}, {"shape", "diamond"}}), Mentions("no pixel"));
}

TEST_CASE("a large median counts its sorted samples against the budget", "[rank]") {
  // One voxel needs 4 MiB of input, and 20 MiB to sort it.
  const Node node = Graph{}.source(flat_image({0, 0, 0, 2, 2, 2}, scalar_data, {0})).then("median", {{"size", "101"}});
  CHECK_THROWS_WITH(Engine({.device = "cpu", .memory = 16 << 20}).render(node), Mentions("--memory"));
}

TEST_CASE("median-blur takes percentiles that are weighted by alpha", "[rank]") {
  const BlurCase test = GENERATE(BlurCase{"circle", 0}, BlurCase{"circle", 3}, BlurCase{"square", 2, 28, 28},
                                 BlurCase{"diamond", -4, 100, 10}, BlurCase{"circle", 9, 70, 0},
                                 BlurCase{"square", 2, 30, 80, true}, BlurCase{"circle", 8, 50, 100, true});
  CAPTURE(test.shape, test.radius, test.high_precision);
  const Image noise = random_image({-4, 1, 0, 41, 37, 1}, rgba);
  // Clear, translucent and opaque parts, and colours beyond 0..1.
  const Image picture = make_image(noise.info().bounds, encoded_rgba, [&](auto x, auto y, auto z, int channel) {
    const double value = sample(noise, x, y, z, channel);
    return channel < 3 ? value * 1.2 - 0.1 : x < 8 ? 0 : x < 24 ? value : 1;
  });
  const Image expected =
      make_image(picture.info().bounds, encoded_rgba, median_blur_model(extended(picture, "clamp"), test));
  for (const Backend& backend : backends()) {
    CAPTURE(backend);
    const Image result = filtered(backend, picture, "median-blur",
                                  {{"neighborhood", test.shape},
                                   {"radius", test.radius},
                                   {"percentile", test.percentile},
                                   {"alpha-percentile", test.alpha_percentile},
                                   {"high-precision", test.high_precision}});
    CHECK(difference(result, expected) < 2e-7);
  }
}

TEST_CASE("median-blur is right for each small radius, with and without alpha", "[rank]") {
  const int radius = GENERATE(range(1, 9));
  const bool has_alpha = GENERATE(false, true), high_precision = GENERATE(false, true);
  const BlurCase test{radius % 3 == 2 ? "square" : "circle", radius, radius * 37 % 101 * 1.0, 60, high_precision};
  CAPTURE(radius, has_alpha, high_precision);
  const Format format{.colours = 1, .alpha = has_alpha ? Alpha::straight : Alpha::none, .light = Light::encoded};
  // The widest case has rows that are longer than a run of the CPU's.
  const Image noise = random_image({-4, 1, 0, radius == 1 ? 270 : 45, 5, 1}, rgba);
  const Image picture = make_image(noise.info().bounds, format, [&](auto x, auto y, auto z, int channel) {
    const double value = sample(noise, x, y, z, channel);
    return channel == 0 ? value : x < 5 ? 0 : x < 20 ? value : 1;
  });
  const Pattern all = extended(picture, "clamp");
  const Pattern model = median_blur_model(
      [&](auto x, auto y, auto z, int c) { return c < 3 || has_alpha ? all(x, y, z, c / 3) : 1; }, test);
  const Image expected =
      make_image(picture.info().bounds, format, [&](auto x, auto y, auto z, int c) { return model(x, y, z, 3 * c); });
  for (const Backend& backend : simd_backends()) {
    CAPTURE(backend);
    const Image result = filtered(backend, picture, "median-blur",
                                  {{"neighborhood", test.shape},
                                   {"radius", radius},
                                   {"percentile", test.percentile},
                                   {"alpha-percentile", test.alpha_percentile},
                                   {"high-precision", high_precision}});
    CHECK(difference(result, expected) < 2e-7);
  }
}

TEST_CASE("median-blur counts the pixels of an opaque picture alike, on both sides of its change of method", "[rank]") {
  const BlurCase test{"circle", GENERATE(2, 8, 9), 40};
  const Image picture = random_image({3, -2, 0, 27, 19, 1}, {.light = Light::encoded});
  const Pattern colours = extended(picture, "clamp");
  const Pattern expected =
      median_blur_model([&](auto x, auto y, auto z, int c) { return c < 3 ? colours(x, y, z, c) : 1; }, test);
  for (const Backend& backend : backends()) {
    CAPTURE(test.radius, backend);
    CHECK(difference(filtered(backend, picture, "median-blur", {{"radius", test.radius}, {"percentile", 40}}),
                     expected) < 2e-7);
  }
}

TEST_CASE("median-blur keeps the values of data, and grows with nothing outside", "[rank]") {
  const Image flat = flat_image({0, 0, 0, 4, 3, 1}, scalar_data, {1234.5});
  const Image grown =
      filtered(cpu(), flat, "median-blur",
               {{"neighborhood", "square"}, {"radius", 2}, {"percentile", 100}, {"abyss-policy", "none"}});
  CHECK(grown.info().bounds == Region{-2, -2, 0, 8, 7, 1});
  CHECK(difference(grown, [](auto...) { return 1234.5; }) == 0);
  CHECK(difference(filtered(cpu(), flat, "median-blur", {{"radius", 400}}), flat) == 0);
}

TEST_CASE("median-blur keeps highlights, clamps alpha, and rounds the rest alike in every tile", "[rank]") {
  const BlurCase test{"circle", GENERATE(2, 9)};
  const Image noise = random_image({0, 0, 0, 70, 12, 1}, rgba);
  const Image picture = make_image(noise.info().bounds, encoded_rgba, [&](auto x, auto y, auto z, int channel) {
    return x >= 20 ? sample(noise, x, y, z, channel) : channel < 3 ? 10 : 1;
  });
  const Image expected =
      make_image(picture.info().bounds, encoded_rgba, median_blur_model(extended(picture, "clamp"), test));
  REQUIRE(sample(expected, 0, 0, 0, 0) == 10);
  const Image too_opaque = flat_image({0, 0, 0, 4, 4, 1}, encoded_rgba, {10, 1.001f, -1, 3});
  for (const Backend& backend : backends()) {
    CAPTURE(test.radius, backend);
    const Node node = Graph{}.source(picture).then("median-blur", {{"radius", test.radius}});
    const Image untiled = backend.render(node, {.format = encoded_rgba});
    CHECK(difference(untiled, expected) < 2e-7);
    CHECK(difference(backend.render(node, {.format = encoded_rgba}, 16), untiled) == 0);
    CHECK(difference(filtered(backend, too_opaque, "median-blur", {{"radius", test.radius}}),
                     flat_image({0, 0, 0, 4, 4, 1}, encoded_rgba, {10, 1, 0, 1})) < 2e-7);
  }
}

}  // namespace kiln::test
