#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <algorithm>
#include <random>

namespace kiln::test {
namespace {

/// Adds one continuous op to some of the nodes so far. Everything has four channels, to keep the kernels few.
Node random_op(std::mt19937& random, const std::vector<Node>& nodes) {
  const Node& input = nodes[nodes.size() - 1 - random() % std::min<std::size_t>(nodes.size(), 2)];
  switch (random() % 6) {
    case 0:
      return input.then("gaussian-blur", {{"std-dev", 0.5 + random() % 3}});
    case 1:
      return input.then("gaussian-blur", {{"std-dev", 8 + random() % 20}});
    case 2:
      return input.then("over", {{"aux", nodes[random() % nodes.size()]}});
    case 3:
      return input.then("crop", {{"x", 3}, {"y", -2}, {"width", 50 + random() % 30}, {"height", 60 + random() % 90}});
    default:
      return input.then("exposure", {{"exposure", -0.2}});
  }
}

}  // namespace

TEST_CASE("random graphs give the same pixels under any pins, tiles, budgets and threads", "[budget]") {
  const unsigned seed = GENERATE(Catch::Generators::range(0U, 12U));
  CAPTURE(seed);
  std::mt19937 random{seed};
  const Format premultiplied{.alpha = Alpha::premultiplied};
  std::vector<Node> nodes{Graph{}.source(random_image({0, 0, 0, 70, 130, 1}, rgba))};
  while (nodes.size() < 7) nodes.push_back(random_op(random, nodes));
  const RenderOptions options{.format = premultiplied};
  const Image expected = cpu().render(nodes.back(), options);

  const auto random_engine = [&](const char* device) {
    const bool tiled = random() % 2 == 0;
    const std::uint64_t budget = tiled ? 0 : (200 + random() % 300) << 10U;
    return EngineOptions{.device = device,
                         .threads = static_cast<int>(1 + random() % 4),
                         .tile = tiled ? static_cast<std::int64_t>(9 + random() % 40) : 0,
                         .memory = budget,
                         .device_memory = 2 * budget,
                         .cache = random() % 3 == 0 && tiled ? 100'000U : 0U};
  };
  for (int i = 0; i < 4; ++i)
    CHECK(difference(Engine{random_engine("cpu")}.render(nodes.back(), options), expected) == 0);

  for (const Node& node : std::span{nodes}.subspan(1)) node.set({"device", random() % 2 == 0 ? "cpu" : "opencl"});
  Report report;
  const Image mixed = Engine{random_engine("auto")}.render(nodes.back(), {.format = premultiplied, .report = &report});
  CHECK(difference(mixed, expected) < 1e-5);
  CHECK(report.fallbacks.empty());
}

TEST_CASE("a tight budget does not multiply the work of chained blurs", "[budget]") {
  Node node = Graph{}.source(random_image({0, 0, 0, 300, 3000, 1}, grey));
  for (const int sigma : {30, 4, 60, 20}) node = node.then("gaussian-blur", {{"std-dev", sigma}});
  const auto pixels_within = [&](std::uint64_t budget) {
    Report report;
    Engine{{.device = "cpu", .memory = budget}}.render(node, {.report = &report});
    CHECK(report.peak_host_bytes <= budget);
    std::uint64_t pixels = 0;
    for (const Report::Entry& entry : report.nodes) pixels += entry.pixels;
    return pixels;
  };
  CHECK(pixels_within(300 << 10) == pixels_within(1 << 30));
}

TEST_CASE("an input that is needed out of order spills when the budget demands it", "[budget]") {
  const TemporaryFolder folder;
  const Format srgb8{.light = Light::encoded, .type = SampleType::u8};
  cpu().engine().save(Graph{}.source(random_image({0, 0, 0, 200, 4000, 1}, srgb8)), folder / "tall.png");
  const Node wrapped = Graph{}.load(folder / "tall.png").then("gaussian-blur", {{"abyss-policy", "loop"}});

  Report roomy, tight;
  const Image expected = cpu().render(wrapped, {.report = &roomy});
  const Image found = Engine{{.device = "cpu", .memory = 400 << 10}}.render(wrapped, {.report = &tight});
  CHECK(difference(found, expected) == 0);
  CHECK(roomy.spilled_bytes == 0);
  CHECK(tight.spilled_bytes == 200 * 4000 * 3);
  CHECK(tight.peak_host_bytes <= 400 << 10);
}

TEST_CASE("a spilled volume that is read at a slant is read in compact tiles", "[budget]") {
  const TemporaryFolder folder;
  cpu().engine().save(Graph{}.source(random_image({0, 0, 0, 160, 96, 96}, scalar_data)), folder / "scan.nii");
  const Node tilted =
      Graph{}.load(folder / "scan.nii").then("resample", {{"transform", ".6 .6 -.3 20  -.3 .6 .6 20  .6 -.3 .6 -10"}});

  Report report;
  const Image found = Engine{{.device = "cpu", .memory = 1 << 20}}.render(tilted, {.report = &report});
  CHECK(difference(found, cpu().render(tilted)) == 0);
  CHECK(report.peak_host_bytes <= 1 << 20);
}

TEST_CASE("a long chain whose margins exceed the budget spills all its stages", "[budget]") {
  Node node = Graph{}.source(random_image({0, 0, 0, 64, 64, 60}, scalar_data));
  for (int i = 0; i < 30; ++i) node = node.then("gaussian-blur", {{"std-dev", 0}, {"std-dev-z", 1.5}});
  constexpr std::uint64_t budget = 400 << 10;  // It holds 25 slices, and each stage reads 11.
  Report report;
  const Image found = Engine{{.device = "cpu", .memory = budget}}.render(node, {.report = &report});
  CHECK(difference(found, cpu().render(node)) == 0);
  CHECK(report.peak_host_bytes <= budget);
  CHECK(report.spilled_bytes == std::size_t{29} * 64 * 64 * 60 * sizeof(float));
}

TEST_CASE("the device's budget holds, and one that cannot names what would do", "[budget]") {
  const Node blur = Graph{}.source(random_image({0, 0, 0, 500, 1500, 1}, rgba)).then("gaussian-blur");
  Report report;
  const Image found = Engine{{.device = "opencl", .device_memory = 1 << 20}}.render(blur, {.report = &report});
  CHECK(difference(found, cpu().render(blur)) < 1e-4);
  CHECK(report.peak_device_bytes <= 1 << 20);
  CHECK_THROWS_WITH(Engine({.device = "opencl", .device_memory = 10'000}).render(blur), Mentions("--device-memory 1M"));
}

TEST_CASE("ten point ops between files make one upload, one kernel and one download per tile", "[budget]") {
  const TemporaryFolder folder;
  const Format srgb8{.light = Light::encoded, .type = SampleType::u8};
  const Region bounds{0, 0, 0, 64, 192, 1};
  cpu().engine().save(Graph{}.source(random_image(bounds, srgb8)), folder / "in.png");
  Node node = Graph{}.load(folder / "in.png");
  for (int i = 0; i < 5; ++i) node = node.then("exposure", {{"exposure", 0.1}}).then("invert-linear");

  Report report;
  Engine{{.device = "opencl", .tile = 64}}.save(node, folder / "out.png", {}, {.report = &report, .trace = true});
  for (const char* kind : {"upload", "compute", "download"})
    CHECK(std::ranges::count(report.timeline, kind, &Report::Event::kind) == 3);
  CHECK(report.kernel_launches == 3);
  CHECK(report.downloaded_bytes == 64 * 192 * 3);
}

}  // namespace kiln::test
