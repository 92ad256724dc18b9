#include "tests/ops/volume/convolution.hpp"
#include "tests/support/catch.hpp"

#include <limits>
#include <numeric>

namespace kiln::test {
namespace {

Node deconvolved(const Image& image, const Image& psf, std::vector<Argument> arguments = {}) {
  const Graph graph;
  arguments.emplace_back("aux", graph.source(psf));
  return graph.source(image).then("deconvolve", arguments);
}

Image scan_line(const std::vector<double>& samples, const Metadata& metadata = {}) {
  const Region bounds{.width = std::ssize(samples), .height = 1};
  Image row{{bounds, scalar_data, metadata}};
  convert(make_image(bounds, scalar_data, [&](auto x, auto, auto, int) { return samples[x]; }).pixels(), row.pixels());
  return row;
}

TEST_CASE("one iteration of deconvolve gives what the definition does on paper", "[volume][deconvolve]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  // The PSF is (3/4, 1/4), and its centre is the second weight. With mirrored edges the blurred row is (7, 5, 4, 4),
  // so the quotient is (4/7, 8/5, 1, 1). Its correlation is (4/7, 29/35, 29/20, 1).
  const Node node = deconvolved(scan_line({4, 8, 4, 4}), scan_line({3, 1}), {{"iterations", 1}});
  const Image expected = scan_line({16.0 / 7, 8 * 29.0 / 35, 5.8, 4});
  for (const std::int64_t tile : {0, 1, 3}) CHECK(difference(backend.render(node, {}, tile), expected) < 1e-6);
}

TEST_CASE("deconvolve takes samples that are negative or not finite for zero", "[volume][deconvolve]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  const Image psf = scan_line({1, 2, 1});
  const Image odd = scan_line({5, -3, 2, std::numeric_limits<double>::quiet_NaN(), 7, HUGE_VAL, -HUGE_VAL, 0, 0, 1});
  const Image result = backend.render(deconvolved(odd, psf));
  CHECK(difference(result, backend.render(deconvolved(scan_line({5, 0, 2, 0, 7, 0, 0, 0, 0, 1}), psf))) == 0);
  const std::vector<float> samples = values(result);
  CHECK(std::abs(std::accumulate(samples.begin(), samples.end(), 0.0) - 15) < 1e-5);
}

TEST_CASE("deconvolve by FFT gathers a spot, and leaves the dark around it dark", "[volume][deconvolve]") {
  // The size is the one that the law tries, so that they share a build. The PSF is no outer product, and its tails fall
  // far below the rounding errors of its peak.
  const Region bounds{0, 0, 0, 37, 24, 1};
  const auto spot = [](std::int64_t x, std::int64_t y, std::int64_t /*z*/, int /*channel*/) {
    const auto dx = static_cast<double>(x - 18), dy = static_cast<double>(y - 12);
    return std::exp(-(dx * dx + dx * dy + dy * dy) / 4);
  };
  const Image psf = make_image(bounds, scalar_data, spot);
  const Image image = make_image(bounds, scalar_data, [&](auto x, auto... at) { return x < 30 ? spot(x, at...) : 0; });
  const std::vector<float> before = values(image);
  const Node node = deconvolved(image, psf, {{"iterations", 20}});

  const Backend backend = GENERATE(cpu(), backends().back());
  const Image result = backend.render(node);
  const std::vector<float> after = values(result);
  CHECK(sample(result, 18, 12, 0, 0) > 4);
  CHECK(std::ranges::all_of(after, [](float value) { return value >= 0; }));
  const double light = std::accumulate(before.begin(), before.end(), 0.0);
  CHECK(std::abs(std::accumulate(after.begin(), after.end(), 0.0) - light) < 1e-4 * light);
  CHECK(std::ranges::max(values(backend.render(node, {.region = {0, 0, 0, 10, 24, 1}}))) < 1e-7);
  CHECK(std::ranges::max(values(backend.render(node, {.region = {30, 0, 0, 7, 24, 1}}))) == 0);
  CHECK(difference(backend.render(node, {.region = {9, 5, 0, 20, 11, 1}}, 16), result) == 0);
}

TEST_CASE("deconvolve sharpens each colour, and keeps alpha", "[volume][deconvolve]") {
  const Region bounds{-3, 2, 0, 9, 6, 1};
  const Image picture = random_image(bounds, premultiplied_rgba), psf = scan_line({1, 3, 2});
  const Image result = cpu().render(deconvolved(picture, psf), {.format = premultiplied_rgba});
  const Image green = cpu().render(deconvolved(
      make_image(bounds, scalar_data, [&](auto x, auto y, auto z, int) { return sample(picture, x, y, z, 1); }), psf));
  CHECK(difference(green, [&](auto x, auto y, auto z, int) { return sample(result, x, y, z, 1); }) < 1e-6);
  CHECK(sample(result, 1, 4, 0, 3) == sample(picture, 1, 4, 0, 3));
}

TEST_CASE("deconvolve refuses a PSF that cannot be one, or has another spacing", "[volume][deconvolve]") {
  const Image image = scan_line({1, 2, 3}, {.spacing = {{0.1, 0.1, 0.3}}, .unit = "um"});
  const auto describe = [&](const Image& psf) { return cpu().engine().describe(deconvolved(image, psf)); };
  CHECK_THROWS_WITH(describe(scan_line({0, 0, 0})), Mentions("sum of zero"));
  CHECK_THROWS_WITH(describe(scan_line({-0.5, 3, 1})), Mentions("negative values, down to -0.5"));
  CHECK_THROWS_WITH(describe(scan_line({1, HUGE_VAL})), Mentions("infinite"));
  CHECK_THROWS_WITH(describe(scan_line({1, std::numeric_limits<double>::quiet_NaN()})), Mentions("not a number"));
  CHECK_THROWS_WITH(describe(random_image({0, 0, 0, 3, 3, 1}, rgb)), Mentions("one channel"));
  CHECK_THROWS_WITH(describe(scan_line({1, 2, 1}, {.spacing = {{0.2, 0.1, 0.3}}, .unit = "um"})),
                    Mentions("that of the PSF on aux is 0.2 x 0.1 x 0.3 um"));
  // A row has no extent along y or z, so its spacing there does not matter.
  CHECK(describe(scan_line({1, 2, 1}, {.spacing = {{100, 7, 7}}, .unit = "nm"})).metadata.unit == "um");
}

}  // namespace
}  // namespace kiln::test
