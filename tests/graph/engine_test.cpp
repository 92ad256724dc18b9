#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <kiln/graph/text.hpp>

#include <algorithm>

namespace kiln::test {
namespace {

const Region some_bands{0, 0, 0, 150, 200, 1};

std::string device_of(const Report& report, const std::string& id) {
  const auto entry = std::ranges::find(report.nodes, id, &Report::Entry::id);
  REQUIRE(entry != report.nodes.end());
  return entry->device;
}

}  // namespace

TEST_CASE("a pinned node runs on its device, and pixels cross the bus in their stored type", "[engine]") {
  const Format srgb8{.light = Light::encoded, .type = SampleType::u8};
  const Node first =
      Graph{}.source(random_image(some_bands, srgb8)).then("invert-gamma", {{"id", "a"}, {"device", "opencl"}});
  const Node second = first.then("invert-gamma", {{"id", "b"}, {"device", "cpu"}});
  Report report;
  Engine engine;
  engine.render(second, {.report = &report});
  CHECK(device_of(report, "a").starts_with("opencl:"));
  CHECK(device_of(report, "b") == "cpu");

  engine.render(first, {.format = srgb8, .report = &report});
  const auto bytes = static_cast<std::uint64_t>(some_bands.pixels()) * 3;
  CHECK(report.downloaded_bytes == bytes);
  CHECK(report.uploaded_bytes - bytes < 100);

  Engine{{.device = "cpu"}}.render(second, {.report = &report});
  CHECK(!report.opencl_opened);
  CHECK(device_of(report, "a") == "cpu");
}

TEST_CASE("neighbouring point ops are one kernel, and identical nodes are computed once", "[engine]") {
  const Node source = Graph{}.source(random_image(some_bands, rgba));
  Engine& engine = backends().back().engine();
  const auto launches = [&](const Node& node) {
    Report report;
    engine.render(node, {.report = &report});
    return report.kernel_launches;
  };
  CHECK(
      launches(
          source.then("exposure").then("over", {{"aux", source.then("levels").then("opacity")}}).then("saturation")) ==
      1);
  CHECK(launches(source.then("noise-hurl").then("over", {{"aux", source.then("noise-hurl")}})) == 1);
}

TEST_CASE("a crop that is fused into a larger result reads no more than was computed for it", "[engine]") {
  const Backend backend = GENERATE(from_range(backends()));
  const std::int64_t tile = GENERATE(0, 16);
  CAPTURE(backend, tile);
  const Graph graph;
  const Node blurred = graph.source(random_image(some_bands, rgb)).then("gaussian-blur");
  const Region patch{40, 50, 0, 30, 20};
  const Node cropped = blurred.then("crop", {{"x", 40}, {"y", 50}, {"width", 30}, {"height", 20}});
  const Node patched = graph.source(flat_image(some_bands, rgb, {0, 0, 0})).then("over", {{"aux", cropped}});

  const Image whole = backend.render(blurred);
  CHECK(difference(backend.render(patched, {}, tile), [&](std::int64_t x, std::int64_t y, std::int64_t, int c) {
          return patch.contains({x, y, 0, 1, 1}) ? sample(whole, x, y, 0, c) : 0;
        }) < 1e-6);
  CHECK(values(backend.render(patched, {.region = {0, 0, 0, 2, 1}}, tile)) == std::vector<float>(6, 0));
}

TEST_CASE("a result can stay on the device and be used there", "[engine]") {
  Engine& engine = backends().back().engine();
  const Graph graph;
  const Image image = random_image(some_bands, rgba);
  const DeviceImage resident = engine.render_on_device(graph.source(image).then("invert-linear"));
  Report report;
  const Image back = engine.render(graph.source(resident).then("invert-linear"), {.report = &report});
  CHECK(difference(back, image) < 1e-6);
  CHECK(report.uploaded_bytes == 0);
}

TEST_CASE("the caller's memory may have any stride, on either device", "[engine]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  const Image wide = random_image(some_bands, rgb);
  const Region inner{20, 30, 0, 41, 17, 1};
  Image canvas = flat_image(some_bands, rgb, {-1, -1, -1});
  backend.engine().render_into(Graph{}.source(wide.pixels().part(inner)).then("invert-linear"),
                               canvas.pixels().part(inner));
  CHECK(difference(canvas, [&](auto x, auto y, auto z, int c) {
          return inner.contains({x, y, z, 1, 1, 1}) ? 1 - sample(wide, x, y, z, c) : -1;
        }) == 0);
}

TEST_CASE("a chain of ten thousand nodes renders", "[engine]") {
  const Image image = flat_image({0, 0, 0, 8, 8, 1}, grey, {0.25f});
  Node node = Graph{}.source(image);
  for (int i = 0; i < 10'000; ++i) node = node.then(i % 100 == 0 ? "gaussian-blur" : "invert-linear");
  CHECK(difference(cpu().render(node), image) < 1e-4);
}

TEST_CASE("a scan streams within a small budget, and one that is too small says what would do", "[engine]") {
  const Node large = Graph{}
                         .add("checkerboard", {{"format", "Y float"}})
                         .then("crop", {{"width", 1000}, {"height", 6000}})
                         .then("gaussian-blur", {{"std-dev", 3}})
                         .then("gaussian-blur", {{"std-dev", 20}});
  Report report;
  std::int64_t next_row = 0;
  const auto in_order = [&](const ConstPixels& band) {
    next_row = band.region.y == next_row ? band.region.bottom() : -1;
  };
  Engine{{.device = "cpu", .memory = 1 << 20}}.scan(large, in_order, {.report = &report});
  CHECK(next_row == 6000);
  CHECK(report.peak_host_bytes <= 1 << 20);
  CHECK_THROWS_WITH(Engine({.device = "cpu", .memory = 1000}).scan(large, in_order), Mentions("--memory 1M"));
}

TEST_CASE("progress rises to 1, and can stop a render", "[engine]") {
  const Node node = Graph{}.source(random_image(some_bands, grey)).then("gaussian-blur");
  std::vector<double> seen;
  cpu().render(node, {.progress = [&](double done) { return seen.push_back(done), true; }}, 32);
  CHECK(std::ranges::is_sorted(seen));
  CHECK(seen.back() == 1);
  CHECK_THROWS_AS(cpu().render(node, {.progress = [](double done) { return done < 0.3; }}, 32), Cancelled);
}

TEST_CASE("one thread computes what many do", "[engine]") {
  const Node node = Graph{}
                        .source(random_image({0, 0, 0, 700, 600, 1}, rgb))
                        .then("gaussian-blur", {{"std-dev", 6}})
                        .then("noise-hurl");
  CHECK(difference(Engine{{.device = "cpu", .threads = 1}}.render(node), cpu().render(node, {}, 100)) == 0);
}

TEST_CASE("a file over a generated background keeps its type", "[engine]") {
  const Graph graph;
  const Image photo = random_image(some_bands, rgb);
  const Node layered =
      graph.add("color").then("over", {{"aux", graph.source(photo.pixels(), {.file_type = SampleType::u16})}});
  CHECK(cpu().engine().describe(layered).metadata.file_type == SampleType::u16);
}

TEST_CASE("two saves to one file are refused", "[engine]") {
  const TemporaryFolder folder;
  const Graph graph;
  graph.source(random_image(some_bands, rgb))
      .then("save", {{"path", folder / "a.png"}})
      .then("invert-linear")
      .then("save", {{"path", folder / "./a.png"}});
  CHECK_THROWS_WITH(cpu().engine().run(graph), Mentions("also written"));
  CHECK(is_empty(folder.path()));
}

TEST_CASE("a result that is unbounded, empty or missed is refused", "[engine]") {
  const Node plane = Graph{}.add("color");
  CHECK_THROWS_WITH(cpu().render(plane), Mentions("unbounded"));
  CHECK_THROWS_WITH(cpu().render(plane.then("crop", {{"width", 5}})), Mentions("empty"));
  const Node square = plane.then("crop", {{"width", 5}, {"height", 5}});
  CHECK_THROWS_WITH(cpu().render(square, {.region = {9, 9, 0, 2, 2, 1}}), Mentions("outside") && Mentions("5x5"));
  CHECK_THROWS_WITH(Engine({.device = "gpu"}), Mentions("'gpu'"));
  CHECK_THROWS_WITH(Engine({.device = "opencl:99"}).render(square), Mentions("opencl:99"));
}

TEST_CASE("a node that only a planning pass computes is explained", "[engine]") {
  const Graph graph;
  const Node kernel = graph.source(random_image({0, 0, 0, 3, 3, 1}, scalar_data)).then("add", {{"id", "weights"}});
  const Node result = graph.source(random_image(some_bands, scalar_data)).then("convolve3d", {{"aux", kernel}});
  const Explanation plan = cpu().engine().explain(result);
  const auto entry = std::ranges::find(plan.nodes, "weights", &Explanation::Entry::id);
  REQUIRE(entry != plan.nodes.end());
  CHECK_THAT(entry->why, Mentions("while planning"));
}

TEST_CASE("a warning about a parameter goes with the value that caused it", "[engine]") {
  const Node colour = Graph{}.add("color", {{"value", "rgb(255,0,0)"}});
  const Node square = colour.then("crop", {{"width", 2}, {"height", 2}});
  const auto warnings = [&] {
    Report report;
    cpu().render(square, {.report = &report});
    return report.warnings;
  };
  CHECK(warnings().size() == 1);
  colour.set({"value", "rgb(0,255,0)"});
  REQUIRE(warnings().size() == 1);
  CHECK_THAT(warnings().front(), Mentions("#00ff00"));
  colour.set({"value", "red"});
  CHECK(warnings().empty());
}

TEST_CASE("a node that the text left unread is not warned of once it is read", "[engine]") {
  const Graph graph;
  const Node spare = graph.add("color");
  const Node result = read_chain(graph, {"checkerboard", "crop", "width=2", "height=2", "over"}, {.input = spare});
  const auto warnings = [&] { return cpu().engine().explain(result, {.region = {0, 0, 0, 2, 2}}).warnings.size(); };
  CHECK(warnings() == 1);
  result.set({"aux", spare});
  CHECK(warnings() == 0);
}

}  // namespace kiln::test
