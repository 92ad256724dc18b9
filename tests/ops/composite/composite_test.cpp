#include "tests/support/catch.hpp"
#include "tests/support/flat.hpp"

#include <cmath>

namespace kiln::test {
namespace {

using BlendFunction = double (*)(double backdrop, double source);

double hard_light(double b, double s) { return s <= 0.5 ? b * 2 * s : b + (2 * s - 1) - b * (2 * s - 1); }

double soft_light(double b, double s) {
  if (s <= 0.5) return b - (1 - 2 * s) * b * (1 - b);
  return b + (2 * s - 1) * ((b <= 0.25 ? ((16 * b - 12) * b + 4) * b : std::sqrt(b)) - b);
}

}  // namespace

TEST_CASE("each Porter-Duff operator keeps its parts of the pixel", "[composite]") {
  // Red is the backdrop and green the source. Alone they cover 0.8 (1 - 0.4) and 0.4 (1 - 0.8), and together 0.32.
  constexpr double d = 0.48, s = 0.08, both = 0.32;
  const auto [op, red, green] = GENERATE_COPY(table<const char*, double, double>({{"svg:src-over", d, s + both},
                                                                                  {"dst-over", d + both, s},
                                                                                  {"src", 0, s + both},
                                                                                  {"dst", d + both, 0},
                                                                                  {"clear", 0, 0},
                                                                                  {"src-in", 0, both},
                                                                                  {"dst-in", both, 0},
                                                                                  {"src-out", 0, s},
                                                                                  {"dst-out", d, 0},
                                                                                  {"src-atop", d, both},
                                                                                  {"dst-atop", both, s},
                                                                                  {"xor", d, s}}));
  const Graph graph;
  const Node result = flat(rgba, {1, 0, 0, 0.8f}, graph).then(op, {{"aux", flat(rgba, {0, 1, 0, 0.4f}, graph)}});
  CHECK(distance_from(result, premultiplied_rgba, {red, green, 0, red + green}) < 1e-6);
}

TEST_CASE("blend modes follow the W3C formulas on straight colours", "[composite]") {
  const std::vector<std::pair<const char*, BlendFunction>> modes{
      {"screen", [](double b, double s) { return b + s - b * s; }},
      {"darken", [](double b, double s) { return std::min(b, s); }},
      {"lighten", [](double b, double s) { return std::max(b, s); }},
      {"difference", [](double b, double s) { return std::abs(b - s); }},
      {"exclusion", [](double b, double s) { return b + s - 2 * b * s; }},
      {"color-dodge", [](double b, double s) { return std::min(1.0, b / (1 - s)); }},
      {"color-burn", [](double b, double s) { return 1 - std::min(1.0, (1 - b) / s); }},
      {"overlay", [](double b, double s) { return hard_light(s, b); }},
      {"hard-light", hard_light},
      {"soft-light", soft_light}};
  const Image below = random_image(mid_vector, rgba, 1), above = random_image(mid_vector, rgba, 2);
  for (const auto& mode : modes) {
    CAPTURE(mode.first);
    const Graph graph;
    const Node result = graph.source(below).then(mode.first, {{"aux", graph.source(above)}});
    CHECK(difference(cpu().render(result, {.format = premultiplied_rgba}), [&](auto x, auto y, auto z, int c) {
            const double b = sample(below, x, y, z, c), ab = sample(below, x, y, z, 3);
            const double s = sample(above, x, y, z, c), as = sample(above, x, y, z, 3);
            if (c == 3) return as + ab * (1 - as);
            return as * ((1 - ab) * s + ab * mode.second(b, s)) + (1 - as) * ab * b;
          }) < 1e-5);
  }
}

TEST_CASE("plus, mix and weighted-blend each treat alpha in their own way", "[composite]") {
  const Graph graph;
  const Node below = flat(rgba, {1, 0.5f, 0, 0.75f}, graph), above = flat(rgba, {1, 0, 0.4f, 0.5f}, graph);
  CHECK(distance_from(below.then("plus", {{"aux", above}}), rgba, {1, 0.375, 0.2, 1}) < 1e-6);
  CHECK(distance_from(below.then("mix", {{"aux", above}, {"ratio", 0.2}}), rgba, {1, 0.4, 0.08, 0.7}) < 1e-6);
  CHECK(distance_from(below.then("weighted-blend", {{"aux", above}}), rgba, {1, 0.3, 0.16, 1.25}) < 1e-6);

  const Node scans = flat(scalar_data, {-1000}, graph).then("mix", {{"aux", flat(scalar_data, {400}, graph)}});
  CHECK(distance_from(scans, scalar_data, {-300}) == 0);
}

TEST_CASE("a layer that is not connected is transparent", "[composite]") {
  const Graph graph;
  const Node layer = flat(rgb, {0.25f, 0.5f, 1}, graph);
  for (const char* op : {"src", "src-in", "dst-in", "src-out", "dst-atop", "clear"}) {
    CHECK(distance_from(layer.then(op), rgba, {0, 0, 0, 0}) == 0);
  }
  for (const char* op : {"over", "dst-over", "xor", "screen", "weighted-blend"}) {
    CHECK(distance_from(layer.then(op), rgba, {0.25, 0.5, 1, 1}) == 0);
    CHECK(distance_from(graph.add(op, {{"aux", layer}}), rgba, {0.25, 0.5, 1, 1}) == 0);
  }
  CHECK_THROWS_WITH(cpu().render(graph.add("screen")), Mentions("neither"));
}

TEST_CASE("a composite has the bounds and channels that it needs", "[composite]") {
  const Graph graph;
  const Node below = flat(grey, {0.5f}, graph);
  const Node inside = graph.add("rectangle", {{"x", 1}, {"y", 1}, {"width", 2}, {"height", 1}});
  const Node beside = graph.add("rectangle", {{"x", 70.9}, {"y", -2.9}, {"width", 10}, {"height", 1}});
  const auto bounds_of = [](const Node& node) { return cpu().engine().describe(node).bounds; };
  CHECK(bounds_of(below.then("dst-in", {{"aux", beside}})) == Region{0, -2, 0, 80, 5, 1});
  CHECK(bounds_of(below.then("src-in", {{"aux", beside}})) == mid_vector);
  for (const char* op : {"over", "dst-over", "dst", "src-atop", "screen"}) {
    CHECK(channels_of(below.then(op, {{"aux", inside}})) == 3);
    CHECK(channels_of(below.then(op, {{"aux", beside}})) == 4);
  }
  for (const char* op : {"dst-out", "xor", "mix"}) CHECK(channels_of(below.then(op, {{"aux", inside}})) == 4);
}

TEST_CASE("flatten mixes encoded values with its colour, and drops alpha", "[composite]") {
  const Format encoded_rgb{.light = Light::encoded};
  const Node logo = flat(encoded_rgba, {0.2f, 0.4f, 0.8f, 0.25f});
  CHECK(distance_from(logo.then("flatten"), encoded_rgb, {0.8, 0.85, 0.95}) < 1e-5);
  CHECK(channels_of(logo.then("flatten")) == 3);

  const Node shadow = flat(grey_alpha, {0, 0.5f});
  CHECK(channels_of(shadow.then("flatten")) == 1);
  CHECK(distance_from(shadow.then("flatten", {{"color", "red"}}), encoded_rgb, {0.5, 0, 0}) < 1e-5);
  CHECK_THROWS_WITH(channels_of(logo.then("flatten", {{"color", "#ffffff80"}})), Catch::Contains("must be opaque"));
}

}  // namespace kiln::test
