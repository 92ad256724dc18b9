#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::test {
namespace {

Node clahe_of(const Image& image, const char* size, double limit) {
  return Graph{}.source(image).then("clahe", {{"size", size}, {"limit", limit}});
}

TEST_CASE("clahe blends the curves of its cells along each axis", "[histogram][clahe]") {
  const Backend backend = GENERATE(from_range(backends()));
  const std::size_t axis = GENERATE(0, 1, 2);
  const std::int64_t tile = GENERATE(0, 3);
  CAPTURE(backend, axis, tile);
  // Each cell is four voxels. Without a limit, a value maps to the share of its cell that is less, and half of the
  // share that is equal. Black and white do not count their outer half.
  constexpr std::array<double, 8> line{0, 0, 100, 100, 100, 200, 200, 255};
  constexpr std::array<double, 8> by_first{0, 0, 2 / 3.0, 2 / 3.0, 2 / 3.0, 1, 1, 1};
  constexpr std::array<double, 8> by_second{0, 0, 1 / 7.0, 1 / 7.0, 1 / 7.0, 4 / 7.0, 4 / 7.0, 1};
  const Region bounds{-3, -3, -3, axis == 0 ? 8 : 2, axis == 1 ? 8 : 2, axis == 2 ? 8 : 2};
  const auto place = [&](auto x, auto y, auto z) { return std::array{x, y, z}.at(axis) + 3; };
  const Image scan =
      make_image(bounds, scalar_data, [&](auto x, auto y, auto z, int) { return line.at(place(x, y, z)); });
  CHECK(difference(backend.render(clahe_of(scan, "4", 256), {}, tile), [&](auto x, auto y, auto z, int) {
          const auto i = place(x, y, z);
          return std::lerp(by_first.at(i), by_second.at(i), std::clamp((static_cast<double>(i) - 1.5) / 4, 0.0, 1.0));
        }) < 1e-5);
}

TEST_CASE("clahe raises contrast by about its limit, and keeps values between its levels apart", "[histogram][clahe]") {
  const double limit = GENERATE(0, 1, 3);
  // The ramp fills a sixteenth of the levels, so nearly all of its histogram is cut off and spread over all of them.
  const Format words{.colours = 1, .light = Light::encoded, .type = SampleType::u16};
  const Image ramp =
      make_image({0, 0, 0, 1024, 1, 1}, words, [](auto x, auto...) { return (30000 + 4 * x) / 65535.0; });
  const std::vector<float> result =
      values(cpu().render(clahe_of(ramp, "1024", limit), {.format = words.working(Light::encoded, Alpha::none)}));
  CHECK(std::ranges::adjacent_find(result, std::greater_equal{}) == result.end());
  CHECK((result[768] - result[256]) * 65535 / 2048 == Approx(1 + limit * 15 / 16).epsilon(0.01));
}

TEST_CASE("clahe keeps hue, saturation, alpha and light above white", "[histogram][clahe]") {
  const Image picture = make_image({0, 0, 0, 16, 16, 1}, encoded_rgba, [](auto x, auto y, auto, int c) {
    return c == 3 ? 0.5 : (x == 0 ? 4 : 0.4 + 0.001 * static_cast<double>(x + y)) * std::array{0.5, 1.0, 0.25}.at(c);
  });
  const Image result = cpu().render(clahe_of(picture, "16", 8), {.format = encoded_rgba});
  CHECK(difference(result, [&](auto x, auto y, auto z, int c) {
          return c == 3 ? 0.5 : (x == 0 ? 4 : sample(result, x, y, z, 1)) * std::array{0.5, 1.0, 0.25}.at(c);
        }) < 1e-6);
  CHECK(sample(result, 15, 15, 0, 1) - sample(result, 1, 0, 0, 1) > 5 * 0.029);
}

TEST_CASE("clahe takes data from its own range to its full scale", "[histogram][clahe]") {
  const auto equalised = [](SampleType type, const std::vector<double>& row) {
    const Format format{.colours = 1, .light = Light::data, .type = type};
    const Image scan = make_image({0, 0, 0, 3, 1, 1}, format, [&](auto x, auto...) { return row.at(x); });
    return cpu().render(Graph{}.source(scan).then("clahe", {{"limit", 0}}));
  };
  const auto expect = [](const Image& image, const std::vector<double>& row) {
    CHECK(difference(image, [&](auto x, auto...) { return row.at(x); }) < 1e-6);
  };
  expect(equalised(SampleType::u16, {100, 200, 600}), {0, 13107, 65535});
  expect(equalised(SampleType::u8, {10, 20, 60}), {10, 20, 60});
  expect(equalised(SampleType::i16, {-1000, 0, 3000}), {0, 0.25, 1});
  expect(equalised(SampleType::f32, {NAN, 5, 7}), {NAN, 0, 1});
  expect(equalised(SampleType::u16, {7, 7, 7}), {7, 7, 7});
  CHECK(equalised(SampleType::i16, {0, 1, 2}).info().metadata.full_scale == 1);
}

TEST_CASE("clahe keeps pages apart, unless its size has a depth", "[histogram][clahe]") {
  const Format bytes{.colours = 1, .light = Light::data, .type = SampleType::u8};
  const Image pages = make_image({0, 0, 0, 2, 2, 2}, bytes, [](auto, auto, auto z, int) { return 50 + 100 * z; });
  const auto equalised = [&](const char* size) {
    return cpu().render(
        Graph{}.source(pages.pixels(), {.paged = true}).then("clahe", {{"size", size}, {"limit", 256}}));
  };
  CHECK(difference(equalised("2"), [](auto...) { return 127.5; }) < 1e-6);
  CHECK(difference(equalised("2x2x2"), [](auto, auto, auto z, int) { return z == 0 ? 63.75 : 191.25; }) < 1e-6);
  CHECK_THROWS_WITH(equalised("2x0"), Mentions("at least 1"));
}

}  // namespace
}  // namespace kiln::test
