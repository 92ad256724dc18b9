#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

namespace kiln::test {
namespace {

/// The sampled, normalised Gaussian, out to where it underflows the test's tolerances by far.
std::vector<double> exact_gaussian(double sigma) {
  const auto radius = static_cast<int>(std::ceil(7 * sigma));
  std::vector<double> weights;
  for (int k = -radius; k <= radius; ++k) weights.push_back(k == 0 ? 1 : std::exp(-0.5 * k * k / (sigma * sigma)));
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight /= sum;
  return weights;
}

double outside_or_inside(const std::vector<double>& line, std::int64_t i, const std::string& edge) {
  const auto n = static_cast<std::int64_t>(line.size());
  if (i >= 0 && i < n) return line[i];
  if (edge == "clamp") return i < 0 ? line.front() : line.back();
  if (edge == "loop") return line[(i % n + n) % n];
  if (edge != "mirror") return edge == "white" ? 1 : 0;
  const std::int64_t phase = (i % (2 * n) + 2 * n) % (2 * n);
  return line[phase < n ? phase : 2 * n - 1 - phase];
}

/// One channel, blurred in doubles, an axis at a time.
Pattern exact_blur(const Image& image, const std::array<double, 3>& sigmas, const std::string& edge) {
  const Region box = image.info().bounds;
  const std::vector<float> given = values(image);
  std::vector<double> all(given.begin(), given.end());
  const std::array sizes{box.width, box.height, box.depth}, strides{std::int64_t{1}, box.width, box.width * box.height};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::vector<double> weights = exact_gaussian(sigmas.at(axis));
    const auto radius = static_cast<std::int64_t>(weights.size() / 2);
    const std::int64_t size = sizes.at(axis), stride = strides.at(axis);
    for (std::int64_t start = 0; start < box.pixels(); ++start) {
      if (start / stride % size != 0) continue;
      std::vector<double> line;
      for (std::int64_t i = 0; i < size; ++i) line.push_back(all[start + i * stride]);
      for (std::int64_t i = 0; i < size; ++i) {
        double sum = 0;
        for (std::int64_t k = -radius; k <= radius; ++k)
          sum += weights[k + radius] * outside_or_inside(line, i + k, edge);
        all[start + i * stride] = sum;
      }
    }
  }
  return
      [=](auto x, auto y, auto z, int) { return all[((z - box.z) * box.height + y - box.y) * box.width + x - box.x]; };
}

Node blur_of(const Image& image, const std::array<double, 3>& sigmas, const std::string& edge = "clamp") {
  return Graph{}.source(image).then(
      "gaussian-blur",
      {{"std-dev-x", sigmas[0]}, {"std-dev-y", sigmas[1]}, {"std-dev-z", sigmas[2]}, {"abyss-policy", edge}});
}

/// Hard edges at many scales, which are the worst for an approximate blur.
Image blocks_image(const Region& bounds) {
  return make_image(bounds, scalar_data,
                    [](auto x, auto y, auto z, int) { return (x * x / 97 + y * y / 211 + z / 3) % 2; });
}

}  // namespace

TEST_CASE("a blur is within 1e-3 of the exact Gaussian under every edge rule", "[blur]") {
  const std::string edge = GENERATE("clamp", "none", "white", "loop", "mirror");
  using Sigmas = std::array<double, 3>;
  const Sigmas sigmas = GENERATE(Sigmas{1.5, 0.6, 0}, Sigmas{8, 8, 0}, Sigmas{70, 2, 0});
  CAPTURE(edge, sigmas);
  const Image image = blocks_image({-13, 6, 0, 141, 50, 1});
  const Pattern exact = exact_blur(image, sigmas, edge);
  for (const Backend& backend : backends()) {
    CAPTURE(backend);
    const Image whole = backend.render(blur_of(image, sigmas, edge));
    CHECK(difference(whole, exact) < 1e-3);
    CHECK(difference(backend.render(blur_of(image, sigmas, edge), {}, 32), whole) == 0);
  }
}

TEST_CASE("each of any number of channels is blurred alike, in rows of any length", "[blur]") {
  const int channels = GENERATE(2, 3, 4);
  const double sigma = GENERATE(0.8, 2.0, 4.4);
  const Region bounds{0, 0, 0, 77, 9, 1};
  const Image image = random_image(bounds, {.colours = channels, .light = Light::data});
  std::vector<Pattern> exact;
  exact.reserve(channels);
  for (int c = 0; c < channels; ++c) {
    const auto channel = [&](auto x, auto y, auto z, int) { return sample(image, x, y, z, c); };
    exact.push_back(exact_blur(make_image(bounds, scalar_data, channel), {sigma, sigma, 0}, "clamp"));
  }
  for (const Backend& backend : backends()) {
    if (backend.is_opencl()) continue;  // a kernel takes whole pixels, and has no such cases
    CAPTURE(channels, sigma, backend);
    const Node blur = blur_of(image, {sigma, sigma, 0});
    const Image whole = backend.render(blur);
    CHECK(difference(whole, [&](auto x, auto y, auto z, int c) { return exact[c](x, y, z, 0); }) < 1e-3);
    for (const std::int64_t width : {1, 3, 11, 41}) {
      CHECK(difference(backend.render(blur, {.region = {5, 1, 0, width, 6, 1}}), whole) == 0);
    }
  }
}

TEST_CASE("a blur is within 1e-3 of the exact Gaussian in three dimensions", "[blur]") {
  using Sigmas = std::array<double, 3>;
  const Sigmas sigmas = GENERATE(Sigmas{0, 0, 2}, Sigmas{4.4, 3, 4.4}, Sigmas{4.5, 4.5, 17});
  const Image image = blocks_image({0, 0, -4, 21, 18, 40});
  const Pattern exact = exact_blur(image, sigmas, "clamp");
  for (const Backend& backend : backends()) {
    CAPTURE(sigmas, backend);
    CHECK(difference(backend.render(blur_of(image, sigmas)), exact) < 1e-3);
  }
}

TEST_CASE("at any sigma and phase, the impulse response bounds the error on any image", "[blur]") {
  const double sigma = GENERATE(0.3, 0.5, 1, 2, 3.3, 4.49, 4.5, 6, 7.99, 8, 11, 15.99, 16, 33, 127, 128, 700, 1500);
  const std::int64_t phase = GENERATE(0, 1, 2, 3, 37);
  CAPTURE(sigma, phase);
  const std::vector<double> exact = exact_gaussian(sigma);
  const auto radius = static_cast<std::int64_t>(exact.size() / 2);
  const Image impulse = make_image({phase - radius, 0, 0, 2 * radius + 1, 1, 1}, scalar_data,
                                   [&](auto x, auto, auto, int) { return x == phase; });
  const std::vector<float> response = values(cpu().render(blur_of(impulse, {sigma, 0, 0}, "none")));

  double total = 0, worst = 0;
  for (std::size_t i = 0; i < exact.size(); ++i) {
    total += std::abs(response[i] - exact[i]);
    worst = std::max(worst, std::abs(response[i] - exact[i]));
  }
  // Half the total is what the worst image of zeros and ones would show, along each of three axes.
  CHECK(total / 2 < 1e-3 / 3);
  CHECK(worst < 0.01 * exact[radius]);
}

TEST_CASE("a blur leaves a flat image flat, and sigma 0 changes nothing", "[blur]") {
  const Image flat = flat_image({0, 0, 0, 30, 20, 1}, rgba, {0.2f, 0.9f, 3, 0.5f});
  for (const Backend& backend : backends()) {
    CAPTURE(backend);
    for (const double sigma : {1.5, 1500.0})
      CHECK(difference(backend.render(blur_of(flat, {sigma, sigma, 0})), flat) < 2e-6);
  }
  const Image noise = random_image({0, 0, 0, 9, 9, 1}, rgba);
  CHECK(difference(cpu().render(blur_of(noise, {0, 0, 0})), noise) == 0);
}

TEST_CASE("a blur mixes light, weighted by alpha", "[blur]") {
  const Format srgb8{.alpha = Alpha::straight, .light = Light::encoded, .type = SampleType::u8};
  const auto stripes = [&](std::array<double, 4> even, std::array<double, 4> odd) {
    const Image image = make_image({0, 0, 0, 40, 4, 1}, srgb8,
                                   [&](auto x, auto, auto, int c) { return (x % 2 == 0 ? even : odd).at(c); });
    const Image blurred = cpu().render(blur_of(image, {3, 3, 0}, "loop"), {.format = srgb8});
    const auto* pixel = reinterpret_cast<const std::uint8_t*>(blurred.pixels().at(20, 2));
    return std::array<int, 4>{pixel[0], pixel[1], pixel[2], pixel[3]};
  };
  CHECK(stripes({0, 0, 0, 1}, {1, 1, 1, 1}) == std::array{188, 188, 188, 255});
  CHECK(stripes({1, 0, 0, 0.8}, {0, 1, 0, 0}) == std::array{255, 0, 0, 102});
}

TEST_CASE("clip-extent=false grows the bounds as GEGL does, and keeps the weight", "[blur]") {
  const double sigma = GENERATE(2.0, 10.0);
  const Node blur = blur_of(flat_image({0, 0, 0, 1, 1, 1}, scalar_data, {1}), {sigma, sigma, 0}, "none");
  blur.set({"clip-extent", false});
  const Image spot = cpu().render(blur);
  const std::int64_t margin = sigma == 2 ? 6 : 32;
  CHECK(spot.info().bounds == Region{0, 0, 0, 1, 1, 1}.grown(margin, margin));
  CHECK(sample(spot, 0, 0, 0, 0) == Approx(1 / (2 * std::numbers::pi * sigma * sigma)).epsilon(0.002));
}

TEST_CASE("physical units follow the spacing", "[blur]") {
  const Image volume = blocks_image({0, 0, 0, 20, 20, 20});
  const Graph graph;
  const std::vector<Argument> in_mm{{"std-dev", 2}, {"std-dev-z", 2}, {"units", "physical"}};
  const Node blur = graph.source(volume.pixels(), {.spacing = {{0.5, 1, 2}}}).then("gaussian-blur", in_mm);
  CHECK(difference(cpu().render(blur), exact_blur(volume, {4, 2, 1}, "clamp")) < 1e-3);
  CHECK_THROWS_WITH(cpu().render(graph.source(volume).then("gaussian-blur", in_mm)), Mentions("spacing"));
}

TEST_CASE("std-dev blurs along z too, in a volume of data only", "[blur]") {
  const Image volume = blocks_image({0, 0, 0, 12, 12, 12});
  const auto error = [&](const Metadata& metadata, const std::vector<Argument>& arguments, double sigma_z) {
    const Node blur = Graph{}.source(volume.pixels(), metadata).then("gaussian-blur", arguments);
    return difference(cpu().render(blur), exact_blur(volume, {2, 2, sigma_z}, "clamp"));
  };
  Metadata pages;
  pages.paged = true;
  CHECK(error({}, {{"std-dev", 2}}, 2) < 1e-3);
  CHECK(error({.spacing = {{1, 1, 4}}}, {{"std-dev", 2}, {"units", "physical"}}, 0.5) < 1e-3);
  CHECK(error({}, {{"std-dev", 2}, {"std-dev-z", 0}}, 0) < 1e-3);
  CHECK(error({}, {{"std-dev-z", 0}, {"std-dev", 2}}, 0) < 1e-3);
  CHECK(error({}, {{"std-dev-x", 2}, {"std-dev-y", 2}}, 0) < 1e-3);
  CHECK(error({.layered = true}, {{"std-dev", 2}}, 0) < 1e-3);
  CHECK(error(pages, {{"std-dev", 2}}, 0) < 1e-3);
  CHECK(error(pages, {{"std-dev-z", 1}, {"std-dev", 2}}, 1) < 1e-3);
}

TEST_CASE("the slices of colour, and those under GEGL's compound ops, stay apart", "[blur]") {
  const auto [op, format] = GENERATE(table<std::string, Format>({{"gaussian-blur", rgb},
                                                                 {"unsharp-mask", scalar_data},
                                                                 {"difference-of-gaussians", scalar_data},
                                                                 {"dropshadow", rgba}}));
  CAPTURE(op);
  const Image film = make_image({0, 0, 0, 6, 6, 2}, format, [](auto, auto, auto z, int) { return z; });
  const Node filtered = Graph{}.source(film).then(op);
  if (op == "gaussian-blur") filtered.set({"std-dev", 2});
  CHECK(sample(cpu().render(filtered), 3, 3, 0, format.channels() - 1) == 0);
}

TEST_CASE("an unbounded image can be blurred", "[blur]") {
  const double sigma = GENERATE(3.0, 40.0);
  const Node blur = Graph{}.add("checkerboard", {{"x", 1}, {"y", 1}}).then("gaussian-blur", {{"std-dev", sigma}});
  const Image window = cpu().render(blur, {.region = {-100000, 5000, 0, 20, 20, 1}});
  CHECK(difference(window, [](auto, auto, auto, int c) { return c == 3 ? 1 : 0.5; }) < 1e-3);
}

}  // namespace kiln::test
