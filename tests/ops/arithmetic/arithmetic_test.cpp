#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

namespace kiln::test {
namespace {

using Samples = std::vector<float>;

constexpr Region one_pixel{.width = 1, .height = 1};

Image pixel_of(const Format& format, const Samples& samples) { return flat_image(one_pixel, format, samples); }

Node combined(const char* op, const Image& input, const Image& aux) {
  const Graph graph;
  return graph.source(input).then(op, {{"aux", graph.source(aux)}});
}

TEST_CASE("arithmetic works on straight linear colour, and keeps the input's alpha", "[volume][arithmetic]") {
  const auto backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  const Image input = pixel_of(rgba, {0.5f, 1, -2, 0.25f}), aux = pixel_of(rgba, {2, 0, 0.5f, 0.5f});
  CHECK(values(backend.render(combined("add", input, aux))) == Samples{2.5f, 1, -1.5f, 0.25f});
  CHECK(values(backend.render(combined("divide", input, aux))) == Samples{0.25f, 0, -4, 0.25f});
  CHECK(values(cpu().render(combined("subtract", input, aux))) == Samples{-1.5f, 1, -2.5f, 0.25f});
  CHECK(values(cpu().render(combined("multiply", input, aux))) == Samples{1, 0, -1, 0.25f});
}

TEST_CASE("arithmetic on data is in its own units, without bounds", "[volume][arithmetic]") {
  const Format scaled{.colours = 1, .light = Light::data, .type = SampleType::u16, .offset = -1024};
  const Node air = Graph{}.source(pixel_of(scaled, {-1000}));
  const auto with = [&](const char* op, double value) {
    return values(cpu().render(air.then(op, {{"value", value}})));
  };
  CHECK(with("add", 70000) == Samples{69000});
  CHECK(with("subtract", 500) == Samples{-1500});
  CHECK(with("multiply", -3) == Samples{3000});
  CHECK(with("divide", 8) == Samples{-125});
  CHECK(with("divide", 0) == Samples{0});
  CHECK(with("threshold", -1000) == Samples{1});
  CHECK(with("threshold", -999.5) == Samples{0});
}

TEST_CASE("arithmetic takes the wider operand's channels and both operands' bounds", "[volume][arithmetic]") {
  CHECK(values(cpu().render(combined("add", pixel_of(grey, {1}), pixel_of(rgb, {1, 2, 3})))) == Samples{2, 3, 4});

  const Image four = pixel_of({.colours = 4, .light = Light::data}, {1, 2, 3, 4}), ten = pixel_of(scalar_data, {10});
  CHECK(values(cpu().render(combined("multiply", four, ten))) == Samples{10, 20, 30, 40});
  CHECK(values(cpu().render(combined("subtract", ten, four))) == Samples{9, 8, 7, 6});

  const Image beside = flat_image({1, 0, 0, 1, 1}, scalar_data, {3});
  CHECK(values(cpu().render(combined("subtract", ten, beside))) == Samples{10, -3});
}

TEST_CASE("data meets colour only as a mask", "[volume][arithmetic]") {
  const Image volume = flat_image({0, 0, 0, 2, 1, 2}, scalar_data, {-800});
  const Image mask = pixel_of(grey_alpha, {0.5f, 0.5f});
  CHECK(values(cpu().render(combined("multiply", volume, mask))) == Samples{-200, 0, -200, 0});
  CHECK(values(cpu().render(combined("multiply", pixel_of(rgb, {1, 2, 4}), pixel_of(scalar_data, {0.5f})))) ==
        Samples{0.5f, 1, 2});

  const char* op = GENERATE("add", "subtract", "divide", "threshold");
  CHECK_THROWS_WITH(cpu().render(combined(op, volume, mask)), Mentions("the input is data and aux is colour"));
  const Image two = pixel_of({.colours = 2, .light = Light::data}, {1, 2});
  const Image three = pixel_of({.colours = 3, .light = Light::data}, {1, 2, 3});
  CHECK_THROWS_WITH(cpu().render(combined(op, two, three)), Mentions("2 channels and aux has 3"));
}

TEST_CASE("threshold compares encoded luminance, and gives grey", "[volume][arithmetic]") {
  const auto backend = GENERATE(from_range(backends()));
  CAPTURE(backend);
  // Pure red has a luminance of 0.2225, which sRGB encodes as 0.509.
  const Image red = pixel_of(rgba, {1, 0, 0, 0.25f});
  CHECK(values(backend.render(Graph{}.source(red).then("threshold"))) == Samples{1, 0.25f});
  CHECK(values(backend.render(Graph{}.source(red).then("threshold", {{"value", 0.52}}))) == Samples{0, 0.25f});
  CHECK(values(cpu().render(combined("threshold", red, pixel_of(grey, {0.22f})))) == Samples{1, 0.25f});
  CHECK(values(cpu().render(combined("threshold", red, pixel_of(grey, {0.23f})))) == Samples{0, 0.25f});
}

}  // namespace
}  // namespace kiln::test
