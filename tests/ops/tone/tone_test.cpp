#include "tests/support/catch.hpp"
#include "tests/support/flat.hpp"

// Expected values are worked by hand, unless a comment says that GEGL 0.4.42 gave them.

namespace kiln::test {
namespace {

using PixelList = std::vector<std::vector<double>>;

Pattern along_row(const PixelList& pixels) {
  return [=](auto x, auto, auto, int channel) { return pixels.at(x).at(channel); };
}

Node row_of_pixels(const Format& format, const PixelList& pixels, const Graph& graph = {}) {
  return graph.source(make_image({.width = std::ssize(pixels), .height = 1}, format, along_row(pixels)));
}

double distance_along_row(const Node& node, const Format& format, const PixelList& pixels) {
  return difference(cpu().render(node, {.format = format}), along_row(pixels));
}

}  // namespace

TEST_CASE("shadows-highlights and its correction give the pixels that GEGL gave", "[tone]") {
  const Graph graph;
  const Node corrected = flat(rgba, {0.6f, 0.2f, 0.1f, 0.5f}, graph)
                             .then("shadows-highlights-correction", {{"shadows", 80},
                                                                     {"highlights", -70},
                                                                     {"whitepoint", 3},
                                                                     {"compress", 10},
                                                                     {"shadows-ccorrect", 40},
                                                                     {"aux", flat(grey, {0.15f}, graph)}});
  CHECK(distance_from(corrected, rgba, {0.809564, 0.313097, 0.177695, 0.5}) < 2e-5);

  const Node dark = flat(rgba, {0.06f, 0.02f, 0.01f, 0.5f});
  CHECK(distance_from(dark.then("shadows-highlights", {{"shadows", 60}, {"compress", 0}, {"radius", 0.5}}), rgba,
                      {0.186312, 0.059711, 0.0288106, 0.5}) < 2e-5);
  CHECK(distance_from(dark.then("shadows-highlights-correction", {{"shadows", 60}}), rgba, {0.06, 0.02, 0.01, 0.5}) <
        1e-7);
}

TEST_CASE("color-enhance stretches chroma, and leaves greys grey", "[tone]") {
  const Node enhanced = row_of_pixels(rgb, {{0.3, 0.3, 0.3}, {0.6, 0.2, 0.1}}).then("color-enhance");
  const Node lch =
      enhanced.then("cast-format", {{"input-format", "CIE LCH(ab) float"}, {"output-format", "RGB float"}});
  // The lightness and hue of the second are those that GEGL gave for it before the stretch.
  CHECK(distance_along_row(lch, rgb, {{61.6542, 0, 0}, {60.1529, 100, 47.9243}}) < 1e-5);

  const PixelList greys{{0.1, 0.1, 0.1}, {0.37, 0.37, 0.37}, {0.9, 0.9, 0.9}};
  CHECK(distance_along_row(row_of_pixels(rgb, greys).then("color-enhance"), rgb, greys) < 1e-5);
}

TEST_CASE("stretch-contrast-hsv stretches saturation and value, and keeps hues", "[tone]") {
  // Their saturations are 0.25, 0.5 and 0.75, and their values 0.4, 0.6 and 0.8.
  const Node source = row_of_pixels(encoded_rgba, {{0.4, 0.3, 0.3, 0}, {0.3, 0.6, 0.3, 0.5}, {0.2, 0.5, 0.8, 1}});
  CHECK(distance_along_row(source.then("stretch-contrast-hsv"), encoded_rgba,
                           {{0, 0, 0, 0}, {0.25, 0.5, 0.25, 0.5}, {0, 0.5, 1, 1}}) < 1e-5);
  CHECK_THROWS_WITH(cpu().render(source.then("tile").then("stretch-contrast-hsv")), Mentions("unbounded"));
}

TEST_CASE("reinhard05 gives the colours that GEGL gave, and keeps alpha", "[tone]") {
  const Node mapped = row_of_pixels(rgba, {{0.05, 0.1, 0.2, 1}, {8, 4, 1, 0.5}})
                          .then("reinhard05", {{"brightness", -1}, {"chromatic", 0.4}, {"light", 0.7}});
  CHECK(distance_along_row(mapped, rgba, {{0, 0.0564569, 0.168383, 1}, {1, 0.795545, 0.348377, 0.5}}) < 2e-5);
}

TEST_CASE("reinhard05 keeps black, and does not stretch a flat grey", "[tone]") {
  CHECK(distance_along_row(row_of_pixels(grey, {{0}, {1}, {9}}).then("reinhard05"), grey, {{0}, {0}, {1}}) < 1e-6);
  // A light that is adapted to itself gives half of the greatest response.
  CHECK(distance_from(flat(grey, {1}).then("reinhard05"), grey, {0.5}) < 1e-6);
}

TEST_CASE("remap scales between two images", "[tone]") {
  const Graph graph;
  const Node picture =
      flat(rgba, {0.5f, 0.5f, 0.5f, 0.25f}, graph)
          .then("remap", {{"aux", flat(grey, {0.25f}, graph)}, {"aux2", flat(rgb, {1.25f, 0.25f, 0}, graph)}});
  CHECK(distance_from(picture, rgba, {0.25, 0.5, -1, 0.25}) < 1e-6);
  const Node data =
      flat(scalar_data, {700}, graph)
          .then("remap", {{"aux", flat(scalar_data, {100}, graph)}, {"aux2", flat(scalar_data, {900}, graph)}});
  CHECK(distance_from(data, scalar_data, {0.75}) < 1e-6);
}

}  // namespace kiln::test
