#include "tests/support/catch.hpp"
#include "tests/support/flat.hpp"

namespace kiln::test {

TEST_CASE("point ops give the values of their definitions", "[point]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Node source = Graph{}.source(flat_image(mid_vector, rgba, {0.25f, 2, -0.5f, 0.5f}));
  const auto check = [&](const char* op, const std::vector<Argument>& arguments, const std::vector<double>& expected) {
    CAPTURE(backend, op);
    CHECK(difference(backend.render(source.then(op, arguments)), everywhere(expected)) < 2e-6);
  };
  check("invert-linear", {}, {0.75, -1, 1.5, 0.5});
  check("exposure", {{"exposure", 1}, {"black-level", 0.1}}, {0.375, 4.75, -1.5, 0.5});
  check("brightness-contrast", {{"contrast", 2}, {"brightness", 0.1}}, {0.1, 3.6, -1.4, 0.5});
  check("levels", {{"in-low", 0.25}, {"in-high", 2}, {"out-low", 1}, {"out-high", 8}}, {1, 8, -2, 0.5});
  check("opacity", {{"value", 0.5}}, {0.25, 2, -0.5, 0.25});
  const double y = 0.22248794 * 0.25 + 0.71690387 * 2 - 0.06060826 * 0.5;
  check("saturation", {{"scale", 0.5}}, {(y + 0.25) / 2, (y + 2) / 2, (y - 0.5) / 2, 0.5});
}

TEST_CASE("each model of saturation ends in the grey of the same luminance", "[point]") {
  const std::string model = GENERATE("native", "CIE-Lab", "CIE-Yuv");
  const Node red = Graph{}.source(flat_image(mid_vector, rgb, {1, 0, 0}));
  const auto scaled = [&](double scale) {
    return cpu().render(red.then("saturation", {{"scale", scale}, {"colorspace", model}}));
  };
  CHECK(difference(scaled(0), everywhere({0.22248794, 0.22248794, 0.22248794})) < 2e-6);
  CHECK(difference(scaled(1), everywhere({1, 0, 0})) < 5e-6);
}

TEST_CASE("invert-gamma takes each 8-bit code from 255", "[point]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Format codes{.colours = 1, .light = Light::encoded, .type = SampleType::u8};
  const Image ramp = make_image({0, 0, 0, 256, 1, 1}, codes, [](auto x, auto, auto, int) { return x / 255.0; });
  const Image negative = backend.render(Graph{}.source(ramp).then("invert-gamma"), {.format = codes});
  CHECK(difference(negative, [](auto x, auto, auto, int) { return (255 - x) / 255.0; }) < 1e-6);
}

TEST_CASE("over covers the union, and a layer is transparent outside its own bounds", "[point]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Graph graph;
  // Inverted last, so that it is the fused result that must be zero outside, and not just what is read.
  const Node red = graph.source(flat_image({2, 0, 0, 4, 1, 1}, rgba, {0, 1, 1, 0.5f})).then("invert-linear");
  const Image image =
      backend.render(graph.source(flat_image({0, 0, 0, 4, 2, 1}, grey, {0.2f})).then("over", {{"aux", red}}));
  REQUIRE(image.info().bounds == Region{0, 0, 0, 6, 2, 1});
  CHECK(difference(image, [](auto x, auto y, auto, int c) {
          const bool under = x < 4, above = x >= 2 && y == 0;
          if (under && above) return std::array{0.6, 0.1, 0.1, 1.0}.at(c);
          if (above) return std::array{1.0, 0.0, 0.0, 0.5}.at(c);
          return under ? std::array{0.2, 0.2, 0.2, 1.0}.at(c) : 0.0;
        }) < 1e-6);
}

TEST_CASE("ops keep their input's channels unless the result needs more", "[point]") {
  const Graph graph;
  const Node plain = graph.source(flat_image(mid_vector, grey, {0.5f}));
  for (const char* op : {"levels", "saturation", "noise-hurl", "gaussian-blur"})
    CHECK(channels_of(plain.then(op)) == 1);
  CHECK(channels_of(plain.then("opacity")) == 2);
  CHECK(channels_of(plain.then("over", {{"aux", graph.source(flat_image(mid_vector, rgba, {1, 0, 0, 1}))}})) == 3);
}

TEST_CASE("a picture repeats along z, and data serves as a mask and as a grey layer", "[point]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Graph graph;
  const Node depths =
      graph.source(make_image({0, 0, 0, 5, 4, 3}, scalar_data, [](auto, auto, auto z, int) { return z / 4.0; }));
  const Node picture = graph.source(flat_image({0, 0, 0, 5, 4, 1}, grey, {0.5f}));
  CHECK(difference(backend.render(picture.then("opacity", {{"aux", depths}})),
                   [](auto, auto, auto z, int c) { return c == 0 ? 0.5 : z / 4.0; }) == 0);

  const Node last_slice = depths.then("crop", {{"z", 2}, {"depth", 1}});
  const Node volume = picture.then("crop", {{"depth", 3}}).then("opacity", {{"aux", last_slice}});
  CHECK(difference(backend.render(volume), everywhere({0.5, 0.5})) == 0);
  CHECK(difference(backend.render(picture.then("over", {{"aux", depths}})),
                   [](auto, auto, auto z, int) { return z / 4.0; }) == 0);
}

TEST_CASE("crop keeps pixels in place and fills what overhangs with zero", "[point]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Node ramp =
      Graph{}.source(make_image({0, 0, 0, 8, 8, 1}, scalar_data, [](auto x, auto y, auto, int) { return x + 10 * y; }));
  const Image cut = backend.render(ramp.then("crop", {{"x", 5.9}, {"y", -2.9}, {"width", 6}, {"height", 4}}));
  REQUIRE(cut.info().bounds == Region{5, -2, 0, 6, 4, 1});
  CHECK(difference(cut, [](auto x, auto y, auto, int) { return x < 8 && y >= 0 ? x + 10 * y : 0; }) == 0);

  const Node grown = ramp.then("gaussian-blur", {{"clip-extent", false}});
  CHECK(cpu().engine().describe(grown.then("crop")).bounds == Region{0, 0, 0, 8, 8, 1});
}

TEST_CASE("a checkerboard's cells are exact far from the origin", "[point]") {
  const Backend backend = GENERATE(from_range(backends()));
  const std::int64_t left = GENERATE(-30, 16'000'000);
  const Node board = Graph{}.add("checkerboard", {{"x", 7}, {"y", 3}, {"x-offset", 2}, {"y-offset", -1}});
  const auto cell = [](std::int64_t at, std::int64_t size) { return (at + 1000 * size) / size; };
  CHECK(difference(backend.render(board, {.region = {left, -9, 0, 300, 20, 1}}), [&](auto x, auto y, auto, int c) {
          return c == 3 ? 1 : (cell(x - 2, 7) + cell(y + 1, 3)) % 2;
        }) == 0);
}

TEST_CASE("color has the format that it names", "[point]") {
  const Node grey_source = Graph{}.add("color", {{"value", "#808080"}, {"format", "Y' u8"}});
  const Format format = cpu().engine().describe(grey_source).format;
  CHECK(format == Format{.colours = 1, .light = Light::encoded, .type = SampleType::u8});
  CHECK(difference(cpu().render(grey_source, {.region = mid_vector}), everywhere({0.2158605})) < 1e-6);
  CHECK_THROWS_WITH(cpu().render(Graph{}.add("color", {{"format", "CMYK float"}})), Mentions("CMYK float"));
}

TEST_CASE("a value is limited on colour, and free on data", "[point]") {
  const Graph graph;
  const std::vector<Argument> shift{{"brightness", 1000}};
  const Node scan = graph.source(flat_image(mid_vector, scalar_data, {-1024}));
  CHECK(difference(cpu().render(scan.then("brightness-contrast", shift)), everywhere({-24})) == 0);
  CHECK_THROWS_WITH(cpu().render(graph.add("color").then("brightness-contrast", shift)), Mentions("out of range"));
}

}  // namespace kiln::test
