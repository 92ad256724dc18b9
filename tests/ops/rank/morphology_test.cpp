#include "tests/ops/area_model.hpp"
#include "tests/support/catch.hpp"

#include <fmt/format.h>

#include <cmath>

namespace kiln::test {
namespace {

Image row_of(const std::vector<double>& numbers, const Format& format = scalar_data) {
  return make_image({.width = std::ssize(numbers), .height = 1}, format, [&](auto x, auto...) { return numbers[x]; });
}

std::vector<float> result_of(const Backend& backend, const Image& image, const std::string& op,
                             const std::vector<Argument>& arguments = {}) {
  return values(backend.render(Graph{}.source(image).then(op, arguments)));
}

}  // namespace

TEST_CASE("a long line's extremum passes over NaN along each axis, in any tiles", "[rank]") {
  const std::size_t axis = GENERATE(0, 1, 2);
  const int side = GENERATE(17, 64);
  // A row is longer than one work-group takes.
  std::array<std::int64_t, 3> lengths{3, 2, 2}, size{1, 1, 1};
  lengths.at(axis) = axis == 0 ? 1100 : 150;
  size.at(axis) = side;
  const Region bounds{-2, 1, 3, lengths[0], lengths[1], lengths[2]};
  const Image noise = random_image(bounds, scalar_data);
  const Image holed = make_image(bounds, scalar_data, [&](auto x, auto y, auto z, int) {
    const float value = sample(noise, x, y, z, 0);
    return value < 0.2 || std::array{x, y, z}.at(axis) / 30 == 2 ? NAN : value;
  });
  const Image expected =
      make_image(bounds, scalar_data, [&, all = extended(holed, "clamp")](auto x, auto y, auto z, int) {
        double least = NAN;
        std::array at{x, y, z};
        at.at(axis) -= side / 2;
        for (int i = 0; i < side; ++i, ++at.at(axis)) least = std::fmin(least, all(at[0], at[1], at[2], 0));
        return least;
      });
  const Node node = Graph{}.source(holed).then("erode", {{"size", fmt::format("{}", fmt::join(size, "x"))}});
  for (const Backend& backend : backends()) {
    CAPTURE(axis, side, backend);
    CHECK(difference(backend.render(node), expected) == 0);
    CHECK(difference(backend.render(node, {}, 48), expected) == 0);
  }
}

TEST_CASE("open removes narrow peaks, close fills narrow gaps, and top-hat keeps the peaks", "[rank]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image row = row_of({2, 2, 9, 2, 2, 6, 6, 1, 6, 6, 6});
  // An even size shifts nothing.
  CHECK(result_of(backend, row, "open", {{"size", "2"}}) == std::vector<float>{2, 2, 2, 2, 2, 6, 6, 1, 6, 6, 6});
  CHECK(result_of(backend, row, "close", {{"size", "2"}}) == std::vector<float>{2, 2, 9, 2, 2, 6, 6, 6, 6, 6, 6});
  CHECK(result_of(backend, row, "top-hat") == std::vector<float>{0, 0, 7, 0, 0, 4, 4, 0, 0, 0, 0});
}

TEST_CASE("top-hat subtracts premultiplied colours, and keeps alpha", "[rank]") {
  const std::vector<std::array<double, 2>> pixels{{1, 0.25}, {0.75, 1}, {1, 0.25}};
  const Image picture =
      make_image({0, 0, 0, 3, 1, 1}, grey_alpha, [&](auto x, auto, auto, int c) { return pixels[x][c]; });
  CHECK(values(filtered(cpu(), picture, "top-hat")) == std::vector<float>{0, 0.25, 0.5, 1, 0, 0.25});
}

TEST_CASE("open, close and top-hat keep the input's type where it holds the result", "[rank]") {
  const auto type_after = [](SampleType type, const std::string& op, const std::string& edge = "clamp") {
    const Image row = row_of({1, 0}, {.colours = 1, .light = Light::data, .type = type});
    return described(row, op, {{"abyss-policy", edge}}).format.type;
  };
  CHECK(type_after(SampleType::u16, "open") == SampleType::u16);
  CHECK(type_after(SampleType::i8, "close") == SampleType::i8);
  CHECK(type_after(SampleType::u8, "top-hat") == SampleType::u8);
  CHECK(type_after(SampleType::i16, "top-hat") == SampleType::f32);
  CHECK(type_after(SampleType::u8, "top-hat", "white") == SampleType::f32);
  CHECK(type_after(SampleType::u32, "open") == SampleType::f32);
  CHECK(type_after(SampleType::u16, "erode") == SampleType::f32);
}

TEST_CASE("local-maxima marks whole plateaus that are above a level", "[rank]") {
  const Backend backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image row = row_of({0, 0, 0, 3, 1, 5, 5, NAN, 2, 1});
  CHECK(result_of(backend, row, "local-maxima", {{"above", 0}}) == std::vector<float>{0, 0, 0, 1, 0, 1, 1, 0, 1, 0});
  CHECK(result_of(backend, row, "local-maxima", {{"above", 3}}) == std::vector<float>{0, 0, 0, 0, 0, 1, 1, 0, 0, 0});
  // A window of 2 holds the voxel and the one before it.
  CHECK(result_of(backend, row, "local-maxima", {{"size", "2"}, {"above", -1}}) ==
        std::vector<float>{1, 1, 1, 1, 0, 1, 1, 0, 1, 0});
}

TEST_CASE("local-maxima makes a mask of a picture's luminance and alpha", "[rank]") {
  // Blue, green, red, and white that is transparent.
  const std::vector<std::array<double, 4>> pixels{
      {0, 0, 1, 1}, {0, 1, 0, 0.9}, {1, 0, 0, 1}, {1, 1, 1, 0}, {1, 1, 1, 0}};
  const Image picture = make_image({0, 0, 0, 5, 1, 1}, rgba, [&](auto x, auto, auto, int c) { return pixels[x][c]; });
  CHECK(result_of(cpu(), picture, "local-maxima", {{"above", 0}}) == std::vector<float>{0, 1, 0, 0, 0});
  CHECK(described(picture, "local-maxima").format == scalar_data);
  const Image words = row_of({1}, {.colours = 1, .light = Light::data, .type = SampleType::u16});
  CHECK(full_scale_of(described(words, "local-maxima")) == 1);
}

}  // namespace kiln::test
