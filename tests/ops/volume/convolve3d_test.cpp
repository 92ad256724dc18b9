#include "tests/ops/volume/convolution.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::test {
namespace {

Image row_of(const std::vector<double>& numbers) {
  return make_image({.width = std::ssize(numbers), .height = 1}, scalar_data,
                    [&](auto x, auto, auto, int) { return numbers[x]; });
}

TEST_CASE("convolve3d gives SciPy's values on a row", "[volume][convolve3d]") {
  const Image row = row_of({2, 8, 0, 4, 1, 9, 9, 0});
  const auto result = [&](const char* size, const char* weights, const char* edge) {
    return values(cpu().render(convolved(row, {{"size", size}, {"weights", weights}, {"abyss-policy", edge}})));
  };
  CHECK(result("2x1x1", "1 3", "mirror") == std::vector<float>{14, 24, 4, 13, 12, 36, 27, 0});
  CHECK(result("3x1x1", "1 0 -1", "clamp") == std::vector<float>{6, -2, -4, 1, 5, 8, -9, -9});
  CHECK(result("3x1x1", "1 0 -1", "loop") == std::vector<float>{8, -2, -4, 1, 5, 8, -9, -7});
  CHECK(result("3x1x1", "1 0 -1", "white") == std::vector<float>{7, -2, -4, 1, 5, 8, -9, -8});
}

TEST_CASE("convolve3d turns an impulse into its kernel, x fastest", "[volume][convolve3d]") {
  const auto backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  std::vector<double> weights(27);
  std::generate(weights.begin(), weights.end(), [next = 0]() mutable { return ++next; });
  const Image impulse = make_image({4, -3, 2, 3, 3, 3}, scalar_data,
                                   [](auto x, auto y, auto z, int) { return x == 5 && y == -2 && z == 3; });
  CHECK(values(backend.render(convolved(impulse, {{"weights", weights}}))) ==
        std::vector<float>(weights.begin(), weights.end()));
}

TEST_CASE("convolve3d follows its definition for any size of kernel", "[volume][convolve3d]") {
  using Size = std::array<int, 3>;
  const auto [size, width] = GENERATE(std::pair{Size{5, 5, 5}, 131}, std::pair{Size{4, 1, 2}, 19},
                                      std::pair{Size{1, 1, 14}, 19}, std::pair{Size{4, 13, 7}, 3});
  const Image volume = random_image({-2, 3, 1, width, 11, 6}, scalar_data);
  const Image kernel = random_kernel(size[0], size[1], size[2]), expected = by_definition(volume, kernel);
  for (const Backend& backend : backends()) {
    CAPTURE(size, backend);
    const Image result = backend.render(convolved(volume, kernel));
    CHECK(difference(result, expected) < 2e-6);
    CHECK(difference(backend.render(convolved(volume, kernel), {}, 5), result) == 0);
  }
}

TEST_CASE("convolve3d applies every edge rule, even far outside", "[volume][convolve3d]") {
  const std::string edge = GENERATE("none", "clamp", "loop", "black", "white", "mirror");
  CAPTURE(edge);
  const Image volume = random_image({1, 2, -1, 4, 3, 2}, scalar_data);
  const Image any = random_kernel(10, 7, 5);
  CHECK(difference(cpu().render(convolved(volume, any, edge)), by_definition(volume, any, edge)) < 2e-6);

  const Image product = make_image(any.info().bounds, scalar_data,
                                   [](auto x, auto y, auto z, int) { return (x - 3.5) * (y + 1) * (4 - z) / 4000; });
  CHECK(difference(cpu().render(convolved(volume, product, edge)), by_definition(volume, product, edge)) < 2e-6);
}

TEST_CASE("convolve3d runs an outer product as three passes, and nothing else", "[volume][convolve3d]") {
  const Backend& backend = *std::find_if(backends().begin(), backends().end(), std::mem_fn(&Backend::is_opencl));
  const Image volume = random_image({0, 0, 0, 9, 8, 7}, scalar_data);
  const double blemish = GENERATE(0.0, 1e-3);
  const Image kernel = make_image({0, 0, 0, 5, 4, 3}, scalar_data, [&](auto x, auto y, auto z, int) {
    return std::exp(-0.3 * x * x - 0.2 * y - z) + (x + y + z == 0 ? blemish : 0);
  });
  Report report;
  CHECK(difference(backend.render(convolved(volume, kernel), {.report = &report}), by_definition(volume, kernel)) <
        2e-6);
  CHECK(report.kernel_launches == (blemish == 0 ? 3 : 1));
}

TEST_CASE("convolve3d filters each channel of data apart", "[volume][convolve3d]") {
  const Image volume = random_image({0, 0, 0, 23, 9, 3}, {.colours = 3, .light = Light::data});
  const Image kernel = random_kernel(3, 2, 2), expected = by_definition(volume, kernel);
  for (const Backend& backend : backends()) {
    CAPTURE(backend);
    CHECK(difference(backend.render(convolved(volume, kernel)), expected) < 2e-6);
  }
}

TEST_CASE("convolve3d lets no colour bleed from transparent pixels", "[volume][convolve3d]") {
  const Image red_and_clear_green = make_image({0, 0, 0, 1, 1, 2}, rgba, [](auto, auto, auto z, int channel) {
    return z == 0 ? channel == 0 || channel == 3 : channel == 1;
  });
  const Image mean = cpu().render(convolved(red_and_clear_green, {{"size", "1x1x2"}, {"weights", "0.5 0.5"}}));
  CHECK(sample(mean, 0, 0, 0, 0) == Approx(1));
  CHECK(sample(mean, 0, 0, 0, 1) < 1e-4);
  CHECK(sample(mean, 0, 0, 0, 3) == Approx(0.5));
}

TEST_CASE("convolve3d spreads no NaN through a weight of zero", "[volume][convolve3d]") {
  const auto backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Node gradient = convolved(row_of({1, NAN, 4, 8}), {{"size", "3x1x1"}, {"weights", "1 0 -1"}});
  CHECK(difference(backend.render(gradient), row_of({NAN, 3, NAN, 4})) == 0);
}

TEST_CASE("convolve3d keeps a flat volume flat under a normalised ball of 31 voxels", "[volume][convolve3d]") {
  const Graph graph;
  const Image ball = make_image({-15, -15, -15, 31, 31, 31}, scalar_data,
                                [](auto x, auto y, auto z, int) { return x * x + y * y + z * z <= 225; });
  const Image flat = flat_image({0, 0, 0, 4, 3, 2}, scalar_data, {-1000});
  const Node mean = graph.source(flat).then("convolve3d", {{"aux", graph.source(ball)}, {"normalize", true}});
  CHECK(difference(cpu().render(mean), flat) < 1e-5);
}

TEST_CASE("convolve3d takes the samples of a grey picture as weights", "[volume][convolve3d]") {
  Image kernel{{{.width = 3, .height = 1}, {.colours = 1, .light = Light::encoded, .type = SampleType::u8}}};
  std::ranges::copy(std::array{std::byte{1}, std::byte{2}, std::byte{200}}, kernel.pixels().data);
  CHECK(difference(cpu().render(convolved(row_of({0, 1, 0}), kernel)), row_of({1, 2, 200})) == 0);
}

TEST_CASE("convolve3d reads a size however it is typed", "[volume][convolve3d]") {
  const char* size = GENERATE("2x2x2", " 2 X 2 X 2 ", "2,2,2", "2×2×2", "2", "4x2", "8x1x1");
  const Node sum = convolved(row_of({3}), {{"size", size}, {"weights", "1 1 1 1 1 1 1 1"}});
  CHECK(values(cpu().render(sum)) == std::vector<float>{24});
}

TEST_CASE("convolve3d says what is wrong with a kernel", "[volume][convolve3d]") {
  const Image row = row_of({1, 2});
  const auto refuses = [&](const Node& node, const std::string& cause) {
    CHECK_THROWS_WITH(cpu().render(node), Mentions("convolve3d") && Mentions(cause));
  };
  refuses(convolved(row, {{"weights", "1 2 3"}}), "needs 27 weights, but there are 3");
  refuses(convolved(row, {{"size", "3x1x1"}}), "no kernel");
  refuses(convolved(row, {{"size", "3x1.5"}, {"weights", "1"}}), "as in 3x3x3");
  refuses(convolved(row, {{"size", "0x1x1"}, {"weights", "1"}}), "cannot be 0x1x1");
  refuses(convolved(row, {{"size", "4000000000"}, {"weights", "1"}}), "cannot be 4000000000");
  refuses(convolved(row, {{"size", "3x1x1"}, {"weights", "0.1 0.2 -0.3"}, {"normalize", true}}), "add up to zero");
  refuses(convolved(row, row_of({1, NAN})), "not a number");
  refuses(convolved(row, random_image({.width = 3, .height = 3}, rgb)), "axes=zyx");

  const Node doubly_given = convolved(row, row);
  doubly_given.set({"size", "3x1x1"});
  refuses(doubly_given, "the kernel on aux is 2x1");
  doubly_given.set({"weights", "1 2 3"});
  refuses(doubly_given, "two kernels");
}

}  // namespace
}  // namespace kiln::test
