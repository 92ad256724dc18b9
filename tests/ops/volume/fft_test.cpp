// Kernels that convolve3d applies by FFT.

#include "ops/volume/fft/fft_kernel.hpp"
#include "ops/volume/fft/layers.hpp"
#include "tests/ops/volume/convolution.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/test_op.hpp"

#include <cfloat>
#include <numeric>

namespace kiln::test {
namespace {

/// It takes several blocks along x and y. All tests on OpenCL use it with kernels of this size, and so share one build.
const Region many_blocks{-7, 4, 2, 255, 320, 3}, wide_kernel{0, 0, 0, 24, 21, 2};

/// The lowest and the highest SIMD level, and the kernels that a GPU runs.
std::vector<Backend> fft_backends() { return {backends().front(), cpu(), backends().back()}; }

/// An ellipse of unequal weights that add up to 1, with zeros around it.
Image oval(const Region& size = wide_kernel) {
  const auto weight = [&](std::int64_t x, std::int64_t y, std::int64_t z, int /*channel*/) {
    const double radius = std::hypot((x + 0.5) / size.width - 0.5, (y + 0.5) / size.height - 0.5);
    return radius < 0.5 ? 1.0 + (x * x + 3 * y + z) % 5 : 0;
  };
  const std::vector<float> weights = values(make_image(size, scalar_data, weight));
  const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
  return make_image(size, scalar_data, [&](auto... at) { return weight(at...) / sum; });
}

double magnitude_of(const Image& kernel) {
  const std::vector<float> weights = values(kernel);
  return std::accumulate(weights.begin(), weights.end(), 0.0, [](double sum, float w) { return sum + std::abs(w); });
}

/// A number from 0 to 1 that varies from pixel to pixel.
double speckle(std::int64_t x, std::int64_t y, std::int64_t z) {
  return static_cast<double>((x * x * 31 + y * y * 17 + x * y + z * 53 + 100'000) % 251) / 250;
}

/// The largest absolute difference over the region of `part`, in one channel of floats.
double absolute_error(const Image& part, const Image& whole) {
  const Image steps = make_image(part.info().bounds, scalar_data, [&](auto x, auto y, auto z, int) {
    return (sample(part, x, y, z, 0) - sample(whole, x, y, z, 0)) * 1e-6;
  });
  return difference(steps, [](auto...) { return 0; }) * 1e6;
}

/// A row and a column, which cross every seam between blocks.
const std::array crossing_lines{Region{-7, 100, 2, 255, 1, 3}, Region{90, 4, 2, 1, 320, 3}};

TEST_CASE("a large kernel follows the definition across blocks, in any tiles and region", "[volume][fft]") {
  const Image volume = random_image(many_blocks, scalar_data), kernel = random_kernel(24, 21, 2);
  const Graph graph;
  const Node source = graph.source(volume), node = source.then("convolve3d", {{"aux", graph.source(kernel)}});
  // A pixel needs the window of its block, which is more than the kernel and less than the image.
  const Region window = cpu().engine().needs(node, source, {{0, 10, 3, 1, 1, 1}}).front().front();
  CHECK((window.width > 24 && window.width < 255 && window.height > 21 && window.height < 320));

  for (const Backend& backend : fft_backends()) {
    CAPTURE(backend, to_string(window));
    const Image result = backend.render(node);
    for (const Region& line : crossing_lines) {
      CHECK(absolute_error(by_definition(volume, kernel, "clamp", line), result) < 2e-6 * magnitude_of(kernel));
    }
    CHECK(difference(backend.render(node, {.region = {50, 60, 3, 130, 140, 1}}), result) == 0);
    CHECK(difference(backend.render(node, {.region = {70, 90, 2, 9, 4, 3}}, 7), result) == 0);
  }
}

TEST_CASE("a large kernel of any shape applies every edge rule", "[volume][fft]") {
  const auto [edge, size, bounds] = GENERATE(table<std::string, Region, Region>({
      {"none", {0, 0, 0, 9, 8, 7}, {1, 2, -1, 40, 9, 9}},
      {"clamp", {0, 0, 0, 450, 1, 1}, {0, 0, 0, 60, 3, 2}},
      {"loop", {0, 0, 0, 1, 451, 2}, {-5, -5, 0, 3, 150, 1}},
      {"black", {0, 0, 0, 3, 3, 90}, {0, 0, 0, 5, 4, 13}},
      {"white", {0, 0, 0, 21, 22, 1}, {3, 0, 0, 59, 70, 1}},
      {"mirror", {0, 0, 0, 40, 37, 3}, {0, 0, 0, 7, 5, 2}},
  }));
  CAPTURE(edge);
  const Image volume = random_image(bounds, scalar_data), kernel = random_kernel(size.width, size.height, size.depth);
  const Image result = cpu().render(convolved(volume, kernel, edge));
  CHECK(absolute_error(result, by_definition(volume, kernel, edge)) < 2e-6 * magnitude_of(kernel));
}

TEST_CASE("a large offset costs a large kernel no accuracy", "[volume][fft]") {
  const Image kernel = oval();
  const Image scan = make_image(many_blocks, scalar_data, [](auto x, auto y, auto z, int) {
    return 29900 + 100 * speckle(x, y, z) + 50 * (z - 2);
  });
  const Image expected = by_definition(scan, kernel, "clamp", crossing_lines[0]);
  for (const Backend& backend : fft_backends()) {
    CAPTURE(backend);
    CHECK(absolute_error(expected, backend.render(convolved(scan, kernel))) <= 1e-5 * 200);
  }
}

TEST_CASE("an extreme sample changes nothing beyond a large kernel's support", "[volume][fft]") {
  const float extreme = GENERATE(NAN, INFINITY, -INFINITY, 1e7f, -FLT_MAX);
  const Image kernel = oval();
  const Image night = make_image(many_blocks, scalar_data, [&](auto x, auto y, auto z, int) {
    return x == 20 && y == 30 && z == 4 ? extreme : 1e-3 * (1 + speckle(x, y, z));
  });
  const Region around{5, 16, 2, 31, 29, 3};
  const Image expected = by_definition(night, kernel, "clamp", around);
  for (const Backend& backend : fft_backends()) {
    CAPTURE(extreme, backend);
    const Image result = backend.render(convolved(night, kernel), {.region = around});
    const std::vector<float> got = values(result), wanted = values(expected);
    CHECK(std::ranges::equal(got, wanted, [](float a, float b) {
      return a == b || (std::isnan(a) && std::isnan(b)) || (std::isfinite(b) && std::abs(a - b) < 1e-5 * std::abs(b));
    }));
    // The first slice is out of the sample's reach, so a job of only that slice has fewer layers.
    CHECK(difference(backend.render(convolved(night, kernel), {.region = {5, 16, 2, 31, 29, 1}}), result) == 0);
  }
}

TEST_CASE("a window is split into layers for a dim area, but not for a few dim samples", "[volume][fft]") {
  const auto has_bright_layer = [](std::int64_t dim_columns) {
    const Image window = make_image({0, 0, 0, 64, 32, 1}, scalar_data, [&](auto x, auto y, auto z, int) {
      return (x < dim_columns ? 1e-6 : 1) * (1 + speckle(x, y, z));
    });
    const std::vector<float> samples = values(window);
    const ConstFloats floats{samples.data(), window.info().bounds, 1, 64};
    return volume::fft::survey_of(floats, 32, best_simd()).has(volume::fft::Layer::bright);
  };
  CHECK(has_bright_layer(8));
  // The edge rule `clamp` makes such a column of any dim sample in the first or the last row.
  CHECK_FALSE(has_bright_layer(1));
}

TEST_CASE("a large kernel leaves flat areas exact, and counts whole numbers exactly", "[volume][fft]") {
  const Image mask = make_image(many_blocks, scalar_data, [](auto x, auto y, auto z, int) {
    return x < 30 || (x < 50 && speckle(x, y, z) < 0.5);
  });
  const Image counter = make_image(wide_kernel, scalar_data, [](auto x, auto y, auto, int) { return x * y % 3 - 5; });
  const Image counts = by_definition(mask, counter, "clamp", crossing_lines[0]);
  for (const Backend& backend : fft_backends()) {
    CAPTURE(backend);
    CHECK(difference(counts, backend.render(convolved(mask, counter))) == 0);
    const Node mean = convolved(mask, oval());
    mean.set({"normalize", true});
    CHECK(difference(backend.render(mean, {.region = {-7, 4, 2, 24, 320, 3}}), [](auto...) { return 1; }) == 0);
    CHECK(difference(backend.render(mean, {.region = {63, 4, 2, 99, 320, 3}}), [](auto...) { return 0; }) == 0);
  }
}

TEST_CASE("a faint result of a wide kernel is not taken for a rounding error", "[volume][fft]") {
  // The star gives each pixel two millionths of its value.
  const Image star = make_image({0, 0, 0, 9, 9, 1}, scalar_data, [](auto x, auto y, auto, int) { return x + y == 0; });
  const Image kernel = oval({0, 0, 0, 801, 801, 1});
  const Image result = cpu().render(convolved(star, kernel, "none"));
  CHECK(absolute_error(result, make_image(star.info().bounds, scalar_data, [&](auto x, auto y, auto, int) {
                         return sample(kernel, 400 + x, 400 + y, 0, 0);
                       })) < 1e-10);
}

TEST_CASE("a large kernel filters each channel of a picture apart", "[volume][fft]") {
  const Image picture = random_image({2, 1, 0, 30, 20, 1}, premultiplied_rgba), kernel = oval({0, 0, 0, 25, 25, 1});
  const Image result = cpu().render(convolved(picture, kernel), {.format = premultiplied_rgba});
  CHECK(difference(result, by_definition(picture, kernel)) < 2e-6);
}

TEST_CASE("a kernel is transformed once for all the steps that use it", "[volume][fft]") {
  const Image picture = random_image({0, 0, 0, 30, 20, 1}, scalar_data), weights = oval({0, 0, 0, 25, 25, 1});
  const std::vector<float> numbers = values(weights);
  const Node thrice = then_test_op(Graph{}.source(picture), [&](Expansion& node) {
    Wire image = node.input();
    const volume::FftKernel kernel{node, {{25, 25, 1}, {numbers.begin(), numbers.end()}}, image.bounds()};
    for (int i = 0; i < 3; ++i) image = kernel.convolve(node, {image, scalar_data, Edge::clamp});
    return image;
  });
  const Image expected = by_definition(by_definition(by_definition(picture, weights), weights), weights);
  CHECK(difference(cpu().render(thrice), expected) < 2e-6);
  const Explanation plan = cpu().engine().explain(thrice);
  CHECK(std::ranges::count(plan.stages, "compute", &Explanation::Stage::kind) == 1 + 3);
}

TEST_CASE("a large kernel streams a file in a small budget, or names the budget that it needs", "[volume][fft]") {
  const TemporaryFolder folder;
  const Image volume = random_image({0, 0, 0, 100, 100, 60}, scalar_data), kernel = random_kernel(9, 9, 9);
  cpu().engine().save(Graph{}.source(volume), folder / "in.npy");
  const Graph graph;
  const Node node = graph.load(folder / "in.npy").then("convolve3d", {{"aux", graph.source(kernel)}});

  Report report;
  constexpr std::uint64_t budget = 2 << 20;  // The volume is larger.
  Engine{{.device = "cpu", .memory = budget}}.save(node, folder / "out.npy", {}, {.report = &report});
  CHECK(report.peak_host_bytes <= budget);
  CHECK(report.spilled_bytes == 0);
  CHECK(difference(cpu().render(Graph{}.load(folder / "out.npy")), cpu().render(node)) == 0);
  CHECK_THROWS_WITH(Engine({.device = "cpu", .memory = 100 << 10}).render(node), Mentions("--memory"));
}

}  // namespace
}  // namespace kiln::test
