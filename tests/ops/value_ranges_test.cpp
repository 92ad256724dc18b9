// How ops treat values that are not colour within 0 and 1: data with a full scale, labels, and light above white.

#include "tests/ops/io/files.hpp"

namespace kiln::test {
namespace {

using Numbers = std::vector<float>;

Node grey_scan(const Graph& graph = {}) {
  return graph.source(image_of({.width = 4, .height = 1}, data_of(SampleType::u16), Words{0, 1000, 32896, 65535}));
}

Node flat_light(const Graph& graph, const Numbers& pixel) {
  return graph.source(flat_image({.width = 16, .height = 16}, rgba, pixel));
}

}  // namespace

TEST_CASE("ops on 0 to 1 take data over its full scale, and clip it", "[data]") {
  const Backend backend = GENERATE(from_range(backends()));
  CHECK(values(backend.render(grey_scan().then("invert-linear"))) == Numbers{65535, 64535, 32639, 0});
  CHECK(values(backend.render(grey_scan().then("invert-gamma"))) == Numbers{65535, 64535, 32639, 0});
  CHECK(values(backend.render(grey_scan().then("levels", {{"in-high", 0.5}}))) == Numbers{0, 2000, 65535, 65535});
  CHECK(values(backend.render(grey_scan().then("posterize", {{"levels", 1}}))) == Numbers{0, 0, 65535, 65535});
  CHECK(std::abs(values(backend.render(grey_scan().then("gamma", {{"value", 0.5}})))[1] - std::sqrt(1000 * 65535)) <
        0.1);
  CHECK(values(backend.render(grey_scan().then("rgb-clip"))) == Numbers{0, 1000, 32896, 65535});

  const Image flat = image_of({.width = 100, .height = 10}, data_of(SampleType::u16), Words(1000, 1000));
  const Numbers hurled = values(backend.render(Graph{}.source(flat).then("noise-hurl", {{"pct-random", 20}})));
  CHECK(std::ranges::count(hurled, 1000.0f) > 750);
  CHECK(std::ranges::max(hurled) > 60000);
}

TEST_CASE("data without a full scale keeps its numbers, and is no grey", "[data]") {
  const Image ct =
      image_of({.width = 2, .height = 1}, data_of(SampleType::i16), std::vector<std::int16_t>{-1000, 3000});
  const Node scan = Graph{}.source(ct);
  CHECK(values(cpu().render(scan.then("levels", {{"in-low", -1000}, {"in-high", 1000}}))) == Numbers{0, 2});
  CHECK_THROWS_WITH(cpu().render(scan.then("sepia")), Mentions("`window`"));
}

TEST_CASE("ops that need colour take one channel of data as grey", "[data]") {
  const Graph graph;
  const Node red = graph.source(image_of({.width = 1, .height = 1}, encoded(3), Bytes{255, 0, 0}));
  const Image marked = cpu().render(grey_scan(graph).then("over", {{"aux", red}}), {.format = Format::rgb8()});
  CHECK(samples<std::uint8_t>(marked) == Bytes{255, 0, 0, 4, 4, 4, 128, 128, 128, 255, 255, 255});

  const Node patch = graph.source(image_of({.width = 1, .height = 1}, data_of(SampleType::u8), Bytes{255}));
  const Image patched = cpu().render(grey_scan(graph).then("over", {{"aux", patch}}));
  CHECK(patched.info().format.is_data());
  CHECK(values(patched) == Numbers{65535, 1000, 32896, 65535});
}

TEST_CASE("white on a grey scan is its full scale, and a larger number is in its units", "[data]") {
  const TemporaryFolder folder;
  save_node(grey_scan(), folder / "scan.png");
  const auto painted = [&](const char* colour) {
    return values(
        cpu().render(load_node(folder / "scan.png").then("contour-fill", {{"d", "M0 0h1v1h-1z"}, {"color", colour}})));
  };
  CHECK(painted("white") == Numbers{65535, 1000, 32896, 65535});
  CHECK(painted("rgb(300,300,300)") == Numbers{300, 1000, 32896, 65535});
}

TEST_CASE("a kernel that adds up to zero leaves alpha alone", "[data]") {
  const Image ramp = image_of({.width = 3, .height = 1}, grey_alpha, Numbers{0, 1, 0.25, 1, 0.75, 1});
  const Node slope = Graph{}.source(ramp).then("convolve3d", {{"size", "3x1x1"}, {"weights", "1 0 -1"}});
  CHECK(values(cpu().render(slope)) == Numbers{0.25, 1, 0.75, 1, 0.5, 1});
}

TEST_CASE("a crop that reaches outside, and scattered pixels, keep labels bit for bit", "[data]") {
  using Labels = std::vector<std::uint32_t>;
  const Labels labels{1, 16777217, 0x7f800001, 0x80000000, 0xffffffff};
  const Node source = Graph{}.source(image_of({.width = 5, .height = 1}, data_of(SampleType::u32), labels));
  const Image padded =
      cpu().render(source.then("crop", {{"width", 6}, {"height", 1}}), {.format = data_of(SampleType::u32)});
  CHECK(samples<std::uint32_t>(padded) == Labels{1, 16777217, 0x7f800001, 0x80000000, 0xffffffff, 0});

  const Backend backend = GENERATE(from_range(backends()));
  for (const auto label :
       samples<std::uint32_t>(backend.render(source.then("noise-spread"), {.format = data_of(SampleType::u32)}))) {
    REQUIRE(std::ranges::count(labels, label) == 1);
  }
}

TEST_CASE("light above white passes through blend modes", "[hdr]") {
  const std::string mode = GENERATE("plus", "screen", "darken", "lighten", "difference", "exclusion", "overlay",
                                    "hard-light", "soft-light", "color-dodge", "color-burn");
  CAPTURE(mode);
  const Graph graph;
  const auto blended = [&](const Numbers& above) {
    return values(cpu().render(flat_light(graph, {10, 10, 10, 1}).then(mode, {{"aux", flat_light(graph, above)}})))[0];
  };
  CHECK(std::abs(blended({0.5, 0.5, 0.5, 0}) - 10) < 1e-3);
  const bool may_darken = mode == "difference" || mode == "exclusion" || mode == "soft-light" || mode == "color-burn";
  if (!may_darken) CHECK(blended({10, 10, 10, 1}) >= 10);
}

TEST_CASE("light above white passes through grain and curves, and alpha is still clamped", "[hdr]") {
  const Backend backend = GENERATE(from_range(backends()));
  const Image grainy = backend.render(flat_light({}, {10, 1, 0.5, 1}).then("noise-rgb", {{"alpha", 0.5}}));
  const Numbers all = values(grainy);
  double sum = 0;
  for (std::size_t i = 0; i < all.size(); i += 4) {
    sum += all[i];
    REQUIRE(all[i + 1] <= 1);
    REQUIRE(all[i + 3] <= 1);
  }
  CHECK(std::abs(sum / 256 - 10) < 0.03);
  CHECK(std::abs(values(backend.render(flat_light({}, {10, 10, 10, 1}).then("contrast-curve")))[0] - 10) < 1e-3);
  CHECK(std::abs(values(backend.render(flat_light({}, {100, 0, 0, 1}).then("hue-chroma")))[0] - 100) < 0.1);
}

}  // namespace kiln::test
