// Unless a test says otherwise, its expected values were worked by hand.

#include "tests/ops/area_model.hpp"
#include "tests/support/catch.hpp"

#include <cmath>
#include <limits>
#include <numbers>

namespace kiln::test {
namespace {

const Format encoded_grey{.colours = 1, .light = Light::encoded};
constexpr Region around_origin{-5, -5, 0, 11, 11, 1};

Image encoded_row(const std::vector<double>& values) {
  return make_image({3, -2, 0, std::ssize(values), 1, 1}, encoded_grey,
                    [&](std::int64_t x, auto...) { return values.at(x - 3); });
}

Image speck_of(double height) {
  return make_image(around_origin, scalar_data, [&](auto x, auto y, auto...) { return x == 0 && y == 0 ? height : 0; });
}

/// The method of denoise-dct as it is defined, one patch and one coefficient at a time.
std::vector<double> denoised_by_definition(const Image& image, int side, double threshold) {
  const Region& box = image.info().bounds;
  std::vector<double> waves, sums(box.pixels()), counts(box.pixels());
  for (int i = 0; i < side * side; ++i) {
    const int frequency = i / side;
    waves.push_back(std::sqrt((frequency == 0 ? 1.0 : 2.0) / side) *
                    std::cos(std::numbers::pi * (i % side + 0.5) * frequency / side));
  }
  const std::vector<float> noisy = values(image);
  for (int top = 0; top + side <= box.height; ++top) {
    for (int left = 0; left + side <= box.width; ++left) {
      const auto at = [&](int i) { return (top + i / side) * box.width + left + i % side; };
      for (int k = 0; k < side * side; ++k) {
        const auto wave = [&](int i) { return waves[k % side * side + i % side] * waves[k / side * side + i / side]; };
        double coefficient = 0;
        for (int i = 0; i < side * side; ++i) coefficient += noisy[at(i)] * wave(i);
        for (int i = 0; i < side * side && std::abs(coefficient) >= threshold; ++i)
          sums[at(i)] += coefficient * wave(i);
        ++counts[at(k)];
      }
    }
  }
  for (std::size_t i = 0; i < sums.size(); ++i) sums[i] /= counts[i];
  return sums;
}

}  // namespace

TEST_CASE("mean-curvature-blur adds a quarter of the second derivative along a contour", "[smooth]") {
  const auto after_one_pass = [](const Pattern& pattern, int x, int y) {
    const Image image = make_image(around_origin, scalar_data, pattern);
    return sample(filtered(cpu(), image, "mean-curvature-blur", {{"iterations", 1}}), x, y, 0, 0);
  };
  const auto parabola = [](auto x, auto y, auto...) { return y + x * x; };
  CHECK(after_one_pass(parabola, 0, 0) == 0.5f);
  CHECK(after_one_pass(parabola, 1, 0) == 1.1f);
  CHECK(after_one_pass([](auto x, auto y, auto...) { return x * y; }, 1, 1) == 0.75f);
}

TEST_CASE("mean-curvature-blur and noise-reduction keep a straight line, up to the corners", "[smooth]") {
  const char* op = GENERATE("mean-curvature-blur", "noise-reduction");
  const Image line = make_image(around_origin, scalar_data, [](auto x, auto...) { return x == 1 ? 9 : 4; });
  const Image result = filtered(cpu(), line, op);
  CHECK(result.info().bounds == around_origin);
  CHECK(values(result) == values(line));
}

TEST_CASE("noise-reduction lowers a speck without spreading it", "[smooth]") {
  // All eight neighbours offer half of the speck's height, so each pass leaves five ninths.
  CHECK(values(filtered(cpu(), speck_of(81), "noise-reduction", {{"iterations", 2}})) == values(speck_of(25)));
}

TEST_CASE("noise-reduction gives the same bits on every device, where no curve comes before it", "[smooth]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image noise = random_image({0, 0, 0, 19, 11, 1}, scalar_data);
  CHECK(values(filtered(backend, noise, "noise-reduction")) == values(filtered(cpu(), noise, "noise-reduction")));
}

TEST_CASE("wavelet-blur spaces the weights 1, 2 and 1 by its radius, rounded up", "[smooth]") {
  const auto weight = [](std::int64_t at) { return at == 0 ? 2 : std::abs(at) == 3 ? 1 : 0; };
  CHECK(difference(filtered(cpu(), speck_of(16), "wavelet-blur", {{"radius", 2.1}}),
                   [&](auto x, auto y, auto...) { return weight(x) * weight(y); }) == 0);
  CHECK(difference(filtered(cpu(), speck_of(4), "wavelet-blur-1d", {{"radius", 3}, {"orientation", "vertical"}}),
                   [&](auto x, auto y, auto...) { return x == 0 ? weight(y) : 0; }) == 0);
}

TEST_CASE("wavelet-blur blurs alpha, and ignores the colours of clear pixels", "[smooth]") {
  const Image edge = make_image({0, 0, 0, 2, 1, 1}, encoded_rgba, [](auto x, auto, auto, int channel) {
    return channel == 3 ? 1 - x : x == 0 ? 0.5 : 1;
  });
  CHECK(difference(filtered(cpu(), edge, "wavelet-blur"),
                   [](auto x, auto, auto, int channel) { return channel == 3 ? 0.75 - 0.5 * x : 0.5; }) < 1e-4);
}

TEST_CASE("gaussian-blur-selective leaves out neighbours that differ too much", "[smooth]") {
  const double weight = std::exp(-0.5);
  const Graph graph;
  const Node row = graph.source(encoded_row({0.5, 0.6, 1}));
  const auto middle = [&](const std::vector<Argument>& arguments) {
    return sample(cpu().render(row.then("gaussian-blur-selective", arguments), {.format = encoded_grey}), 4, -2, 0, 0);
  };
  CHECK(std::abs(middle({{"blur-radius", 1}}) - (0.6 + 0.5 * weight) / (1 + weight)) < 1e-6);
  const Node guide = graph.source(encoded_row({0, 1, 1}));
  CHECK(std::abs(middle({{"blur-radius", 1}, {"aux", guide}}) - (0.6 + weight) / (1 + weight)) < 1e-6);
}

TEST_CASE("gaussian-blur-selective does not spread a value that is not finite", "[smooth]") {
  const Image row = encoded_row({0.5, std::numeric_limits<double>::quiet_NaN(), 0.5});
  CHECK(difference(filtered(cpu(), row, "gaussian-blur-selective"), row) < 1e-6);
}

TEST_CASE("domain-transform runs forwards and backwards, less far across an edge", "[smooth]") {
  // With this standard deviation, a neighbour at a distance of 1 weighs a half.
  const double std_dev = std::numbers::sqrt2 / std::numbers::ln2;
  const auto smoothed = [&](const std::vector<double>& row, double preservation) {
    return filtered(cpu(), encoded_row(row), "domain-transform",
                    {{"n-iterations", 1}, {"spatial-factor", std_dev}, {"edge-preservation", preservation}});
  };
  CHECK(difference(smoothed({0, 1}, 0), encoded_row({0.25, 0.5})) < 1e-6);
  // Here the edge, which counts in red, green and blue, adds 1 to the distance.
  CHECK(difference(smoothed({0, 1}, 1 / (1 + 3 * std_dev)), encoded_row({0.1875, 0.75})) < 1e-6);
  const double nan = std::numeric_limits<double>::quiet_NaN();
  CHECK(difference(smoothed({0, 1, nan, 0.7}, 0), encoded_row({0.25, 0.5, nan, 0.7})) < 1e-6);
}

TEST_CASE("denoise-dct is the mean of the thresholded patches", "[smooth]") {
  const int side = GENERATE(8, 16);
  const Region box{-3, 7, 0, side == 8 ? 27 : 19, side + 2, 1};
  const Image noisy = random_image(box, scalar_data);
  const std::vector<double> expected = denoised_by_definition(noisy, side, 3 * 20.0 / 255);
  const Image result =
      filtered(cpu(), noisy, "denoise-dct", {{"patch-size", side == 8 ? "size8x8" : "size16x16"}, {"sigma", 20}});
  CHECK(difference(result, [&](auto x, auto y, auto...) { return expected[(y - box.y) * box.width + x - box.x]; }) <
        1e-5);
}

TEST_CASE("denoise-dct keeps a flat picture of any size, and its alpha", "[smooth]") {
  const int side = GENERATE(1, 3, 10);
  const Image flat = flat_image({4, 4, 0, side, side, 1}, encoded_rgba, {0.5, 0.25, 1, 0.001});
  CHECK(difference(filtered(cpu(), flat, "denoise-dct"), flat) < 1e-6);
}

}  // namespace kiln::test
