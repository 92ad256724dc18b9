#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

namespace kiln::test {
namespace {

using Channels = std::vector<float>;

constexpr Region one_pixel{0, 0, 0, 1, 1, 1};

/// How far a node's only pixel is from these channels.
double error_of(const Node& node, const Channels& expected, const Format& format = rgba) {
  return difference(cpu().render(node, {.format = format}), flat_image(one_pixel, format, expected));
}

Node layered(const Channels& below, const Channels& above, std::vector<Argument> arguments,
             const Format& format = rgba) {
  const Graph graph;
  arguments.emplace_back("aux", graph.source(flat_image(one_pixel, format, above)));
  return graph.source(flat_image(one_pixel, format, below)).then("gimp:layer-mode", arguments);
}

Node filtered(const Channels& pixel, const std::string& op, const std::vector<Argument>& arguments,
              const Format& format = rgba) {
  return Graph{}.source(flat_image(one_pixel, format, pixel)).then(op, arguments);
}

}  // namespace

// The values are worked by hand, and those of HSV and HSL come from Python's colorsys.
TEST_CASE("each layer mode blends opaque colours by its formula", "[gimp]") {
  const auto [mode, expected] = GENERATE(table<std::string, Channels>({
      {"normal", {0.6, 0.3, 0.5, 1}},
      {"behind", {0.2, 0.4, 0.8, 1}},
      {"replace", {0.6, 0.3, 0.5, 1}},
      {"multiply", {0.12, 0.12, 0.4, 1}},
      {"screen", {0.68, 0.58, 0.9, 1}},
      {"addition", {0.8, 0.7, 1.3, 1}},
      {"subtract", {-0.4, 0.1, 0.3, 1}},
      {"exclusion", {0.56, 0.46, 0.5, 1}},
      {"linear-burn", {-0.2, -0.3, 0.3, 1}},
      {"linear-light", {0.4, 0, 0.8, 1}},
      {"grain-merge", {0.3, 0.2, 0.8, 1}},
      {"grain-extract", {0.1, 0.6, 0.8, 1}},
      {"difference", {0.4, 0.1, 0.3, 1}},
      {"darken-only", {0.2, 0.3, 0.5, 1}},
      {"lighten-only", {0.6, 0.4, 0.8, 1}},
      {"overlay", {0.24, 0.24, 0.8, 1}},
      {"softlight", {0.232, 0.304, 0.8, 1}},
      {"hardlight", {0.36, 0.24, 0.8, 1}},
      {"hard-mix", {0, 0, 1, 1}},
      {"divide", {0.333333, 1.333333, 1.6, 1}},
      {"dodge", {0.5, 0.571429, 1.6, 1}},
      {"burn", {-0.333333, -1, 0.6, 1}},
      {"vivid-light", {0.25, 0, 0.8, 1}},
      {"hsv-hue", {0.8, 0.2, 0.6, 1}},
      {"hsv-saturation", {0.4, 0.533333, 0.8, 1}},
      {"hsv-value", {0.15, 0.3, 0.6, 1}},
      {"hsl-color", {0.666667, 0.333333, 0.555556, 1}},
      {"luminance", {0.199538, 0.399075, 0.798151, 1}},
      {"luma-darken-only", {0.6, 0.3, 0.5, 1}},
      {"luma-lighten-only", {0.2, 0.4, 0.8, 1}},
      {"lch-lightness", {0.6, 0.4, 0.8, 1}},
      {"color-erase", {0, 0.45, 0.95, 0.666667}},
      {"addition-legacy", {0.8, 0.7, 1, 1}},
      {"hardlight-legacy", {0.36, 0.24, 0.8, 1}},
  }));
  CAPTURE(mode);
  CHECK(error_of(layered({0.2, 0.4, 0.8, 1}, {0.6, 0.3, 0.5, 1}, {{"layer-mode", mode}}), expected) < 1e-5);
}

TEST_CASE("pin-light limits the backdrop, and a quotient stays finite", "[gimp]") {
  const Channels below{0.2, 0.4, 0, 1};
  CHECK(error_of(layered(below, {0.9, 0.1, 0.5, 1}, {{"layer-mode", "pin-light"}}), {0.8, 0.2, 0, 1}) < 1e-6);
  CHECK(error_of(layered(below, {0, 0.5, 0, 1}, {{"layer-mode", "divide"}}), {1e6, 0.8, 0, 1}) < 1e-6);
}

TEST_CASE("the lch modes exchange parts of CIE Lab", "[gimp]") {
  // The grey has the luminance of sRGB's red under D50.
  const Channels red{1, 0, 0, 1}, like_red{0.222488, 0.222488, 0.222488, 1}, white{1, 1, 1, 1};
  const auto in_lab = [](const char* mode) {
    return std::vector<Argument>{{"layer-mode", mode}, {"blend-space", "lab"}};
  };
  CHECK(error_of(layered(white, red, in_lab("lch-lightness")), like_red) < 1e-4);
  CHECK(error_of(layered(like_red, red, in_lab("lch-color")), red) < 1e-4);
  CHECK(error_of(layered(red, white, in_lab("lch-chroma")), like_red) < 1e-4);
  CHECK(error_of(layered(red, white, in_lab("lch-hue")), red) < 1e-4);
  // In any other space, green and blue stand for a and b.
  CHECK(error_of(layered({0.1, 0.3, 0.4, 1}, {0.9, 1, 0, 1}, {{"layer-mode", "lch-hue"}}), {0.1, 0.5, 0, 1}) < 1e-6);
}

TEST_CASE("layers are blended and composited in the spaces that are asked for", "[gimp]") {
  const Channels half{0.5, 0.5, 0.5, 1}, black{0, 0, 0, 1}, white{1, 1, 1, 1};
  const Node product =
      layered(half, half, {{"layer-mode", "multiply"}, {"blend-space", "rgb-perceptual"}}, encoded_rgba);
  CHECK(error_of(product, {0.25, 0.25, 0.25, 1}, encoded_rgba) < 1e-5);
  const auto halfway = [&](const char* space) {
    return layered(black, white, {{"opacity", 0.5}, {"composite-space", space}});
  };
  CHECK(error_of(halfway("auto"), half) < 1e-5);
  CHECK(error_of(halfway("rgb-non-linear"), half, encoded_rgba) < 1e-5);
  // A lightness of 50 is the photographer's 18% grey.
  CHECK(error_of(halfway("lab"), {0.184187, 0.184187, 0.184187, 1}) < 1e-5);
}

TEST_CASE("translucent layers share a pixel as the composite mode says", "[gimp]") {
  // The backdrop alone covers 0.3 in red, the layer alone 0.2 in green, and both 0.2.
  const auto [mode, extent, expected] = GENERATE(table<std::string, std::string, Channels>({
      {"multiply", "union", {0.3 / 0.7, 0.2 / 0.7, 0, 0.7}},
      {"multiply", "auto", {0.6, 0, 0, 0.5}},
      {"multiply", "clip-to-layer", {0, 0.5, 0, 0.4}},
      {"addition", "intersection", {1, 1, 0, 0.2}},
      {"normal", "auto", {0.3 / 0.7, 0.4 / 0.7, 0, 0.7}},
      {"erase", "auto", {1, 0, 0, 0.3}},
      {"split", "union", {1, 0, 0, 0.1}},
      {"replace", "auto", {0.25 / 0.65, 0.4 / 0.65, 0, 0.65}},
      {"addition-legacy", "union", {1, 0.4, 0, 0.5}},
  }));
  CAPTURE(mode, extent);
  const Node node =
      layered({1, 0, 0, 0.5}, {0, 1, 0, 0.8}, {{"layer-mode", mode}, {"composite-mode", extent}, {"opacity", 0.5}});
  CHECK(error_of(node, expected) < 1e-6);
}

TEST_CASE("a layer mode's bounds follow its composite mode, and aux2 masks the layer", "[gimp]") {
  const Graph graph;
  const Node below = graph.source(flat_image({0, 0, 0, 4, 4, 1}, rgb, {1, 0, 0}));
  const Node above = graph.source(flat_image({2, 1, 0, 4, 2, 1}, rgb, {0, 1, 0}));
  const auto info = [&](const char* extent) {
    return cpu().engine().describe(below.then("gimp:layer-mode", {{"aux", above}, {"composite-mode", extent}}));
  };
  CHECK(info("union").bounds == Region{0, 0, 0, 6, 4, 1});
  CHECK(info("clip-to-backdrop").bounds == Region{0, 0, 0, 4, 4, 1});
  CHECK_FALSE(info("clip-to-backdrop").format.has_alpha());
  CHECK(info("clip-to-layer").bounds == Region{2, 1, 0, 4, 2, 1});
  CHECK(info("intersection").bounds == Region{2, 1, 0, 2, 2, 1});

  const Node mask = graph.source(flat_image({3, 1, 0, 1, 1, 1}, grey, {0.25}));
  const Image masked = cpu().render(below.then("gimp:layer-mode", {{"aux", above}, {"aux2", mask}}));
  CHECK(sample(masked, 3, 1, 0, 1) == 0.25f);
  CHECK(sample(masked, 2, 1, 0, 1) == 0);
  CHECK(sample(cpu().render(graph.add("gimp:layer-mode", {{"aux", above}, {"opacity", 0.5}})), 2, 1, 0, 3) == 0.5f);
}

// The values are worked by hand, and those of HSL come from Python's colorsys.
TEST_CASE("GIMP's point ops follow their formulas", "[gimp]") {
  const Channels pixel{0.2, 0.4, 0.8, 0.5};
  CHECK(error_of(filtered(pixel, "gimp:threshold-alpha", {}), {0.2, 0.4, 0.8, 0}) == 0);
  CHECK(error_of(filtered(pixel, "gimp:threshold-alpha", {{"value", 0.4}}), {0.2, 0.4, 0.8, 1}) == 0);
  CHECK(error_of(filtered(pixel, "gimp:semi-flatten", {{"color", "rgb(1,0.5,0)"}}), {0.6, 0.45, 0.4, 1}) < 1e-6);
  CHECK(error_of(filtered({0.2, 0.4, 0.8, 0}, "gimp:semi-flatten", {}), {0.2, 0.4, 0.8, 0}) == 0);
  CHECK(error_of(filtered(pixel, "gimp:desaturate", {}), {0.379746, 0.379746, 0.379746, 0.5}) < 1e-5);
  for (const auto& [mode, level] :
       {std::pair{"luma", 0.379746f}, {"lightness", 0.5f}, {"average", 0.466667f}, {"value", 0.8f}}) {
    const Node node = filtered(pixel, "gimp:desaturate", {{"mode", mode}}, encoded_rgba);
    CHECK(error_of(node, {level, level, level, 0.5}, encoded_rgba) < 1e-5);
  }
  CHECK(error_of(filtered(pixel, "gimp:colorize", {}), {0.189873, 0.569619, 0.569619, 0.5}) < 1e-5);
  CHECK(error_of(filtered(pixel, "gimp:colorize", {{"color", "red"}, {"lightness", -0.5}}), {0.379746, 0, 0, 0.5}) <
        1e-5);
}

}  // namespace kiln::test
