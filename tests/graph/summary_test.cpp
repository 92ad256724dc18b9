// Reductions that are written by hand, and the ops that read their summaries.

#include "tests/graph/integer_sum.hpp"
#include "tests/graph/simulated_gpu.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include "engine/tiles/grid.hpp"

namespace kiln::test {
namespace {

const Region summed_bounds{-7, 2, 1, 45, 23, 7};

/// The regions of the jobs of an IntegerSum, whose result must be right.
std::vector<Region> jobs_of_sum(Engine& engine, const ReductionLayout& layout) {
  std::vector<Region> jobs;
  const Image image = awkward_integers(summed_bounds);
  const Node summed = then_test_op(Graph{}.source(image), [&](Expansion& node) {
    node.add_values(node.add_summary(std::make_shared<IntegerSum>(node.input(), layout, &jobs)));
    return node.input();
  });
  CHECK(engine.values(summed)["sum"] == std::vector{static_cast<double>(sum_of(integers_of(image)))});
  return jobs;
}

bool is_earlier_job(const Region& a, const Region& b) { return std::tie(a.z, a.y, a.x) < std::tie(b.z, b.y, b.x); }

}  // namespace

TEST_CASE("an op reads a summary and 32-bit integers exactly, in any region and tiles", "[summary]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  const std::int64_t tile = GENERATE(0, 16);
  CAPTURE(backend, tile);
  const Image image = awkward_integers(summed_bounds);
  const std::vector expected = with_sum_added(with_sum_added(integers_of(image)));
  const Node twice = plus_sum(plus_sum(Graph{}.source(image)));
  CHECK(integers_of(backend.render(twice, {.format = whole_numbers}, tile)) == expected);
  const Region last_pixel{37, 24, 7, 1, 1, 1};
  CHECK(integers_of(backend.render(twice, {last_pixel, whole_numbers}, tile)) == std::vector{expected.back()});
}

TEST_CASE("the jobs of a summary keep to its layout", "[summary]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  const std::int64_t tile = GENERATE(0, 16);
  CAPTURE(backend, tile);
  Engine& engine = backend.engine(tile);

  const Extent block{20, 9, 3};
  const Grid grid{summed_bounds, block};
  std::vector<Region> blocks;
  for (std::size_t i = 0; i < grid.size(); ++i) blocks.push_back(grid.tile(i));
  CHECK(jobs_of_sum(engine, {.in_order = true, .block = block}) == blocks);
  std::vector<Region> jobs = jobs_of_sum(engine, {.work = 1e12, .block = block});
  std::ranges::sort(jobs, is_earlier_job);
  CHECK(jobs == blocks);

  jobs = jobs_of_sum(engine, {.work = 1e6, .in_order = true});
  CHECK(std::ranges::is_sorted(jobs, is_earlier_job));
  CHECK((backend.is_opencl() || std::ranges::max(jobs, {}, &Region::depth).depth == 1));
  jobs = jobs_of_sum(engine, {.work = 1e6, .uncut = {true, false, true}});
  CHECK(std::ranges::all_of(jobs, [](const Region& job) { return job.width == 45 && job.depth == 7; }));
}

TEST_CASE("a summary of nothing has no job, and one of too much is refused", "[summary]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  const Node source = Graph{}.source(awkward_integers(summed_bounds));
  const Node nothing = source.then("crop", {{"x", 900}, {"width", 2}, {"height", 0}});
  CHECK(backend.engine().values(plus_sum(nothing))["sum"] == std::vector{0.0});
  CHECK_THROWS_WITH(backend.engine().describe(plus_sum(Graph{}.add("color"))), Mentions("unbounded: crop"));

  const Node large = then_test_op(source, [](Expansion& node) {
    node.add_values(
        node.add_summary(std::make_shared<IntegerSum>(node.input(), ReductionLayout{.state_bytes = 3 << 20})));
    return node.input();
  });
  CHECK_THROWS_WITH(Engine({.device = "cpu", .memory = 2 << 20}).values(large), Mentions("--memory 6M"));
}

TEST_CASE("a summary is planned without pixels, and cannot be shared among processes", "[summary]") {
  const Node source = Graph{}.source(ConstPixels::packed(nullptr, summed_bounds, whole_numbers));
  const Node before = source.then("nop"), added = plus_sum(before), after = added.then("nop");
  Engine& engine = cpu().engine();
  std::vector<std::string> kinds;
  for (const Explanation::Stage& stage : engine.explain(after, {.format = whole_numbers}).stages)
    kinds.push_back(stage.kind);
  CHECK(kinds == std::vector<std::string>{"source", "reduce", "compute", "values", "compute", "write"});
  CHECK(engine.first_whole_image_node(after, source) == added);
  CHECK(!engine.first_whole_image_node(before, source));
}

TEST_CASE("integers stay on the device around a summary, whose plan serves the next frame", "[summary]") {
  Engine engine{{.device = "opencl"}};
  const RenderOptions as_they_are{.format = whole_numbers};
  const Node input =
      Graph{}.source(engine.render_on_device(Graph{}.source(awkward_integers(summed_bounds)), as_they_are));
  const Node added = plus_sum(input).then("crop", {{"x", -7}, {"y", 2}, {"width", 1}, {"height", 1}});
  std::vector frame = integers_of(awkward_integers(summed_bounds));
  for (const bool is_reused : {false, true}) {
    frame = with_sum_added(frame);
    Image image{{summed_bounds, whole_numbers}};
    std::ranges::copy(std::as_bytes(std::span{frame}), image.pixels().data);
    input.rebind(engine.render_on_device(Graph{}.source(image), as_they_are));
    Report report;
    const DeviceImage result = engine.render_on_device(added, {.format = whole_numbers, .report = &report});
    CHECK(report.plan_reused == is_reused);
    CHECK(report.downloaded_bytes == sizeof(std::uint64_t) * 23 * 7);
    CHECK(report.nodes.at(1).values["sum"] == std::vector{static_cast<double>(sum_of(frame))});
    CHECK(integers_of(engine.render(Graph{}.source(result), as_they_are)).front() == with_sum_added(frame).front());
  }
}

TEST_CASE("a summary is cached until its input changes, and is still reported", "[summary]") {
  Engine engine{{.device = GENERATE("cpu", "opencl"), .tile = 16, .cache = 1 << 20}};
  Image image = awkward_integers(summed_bounds);
  const Node source = Graph{}.source(image), added = plus_sum(source);
  const auto tiles_summed = [&] {
    Report report;
    CHECK(integers_of(engine.render(added, {.format = whole_numbers, .report = &report, .trace = true})) ==
          with_sum_added(integers_of(image)));
    CHECK(report.nodes.back().values["sum"] == std::vector{static_cast<double>(sum_of(integers_of(image)))});
    return std::ranges::count(report.timeline, "reduce", &Report::Event::kind);
  };
  CHECK(tiles_summed() == 6);
  CHECK(tiles_summed() == 0);
  CHECK(tiles_summed() == 0);
  *reinterpret_cast<std::uint32_t*>(image.pixels().at(0, 5, 3)) += 1000;
  source.changed({0, 5, 3, 1, 1, 1});
  CHECK(tiles_summed() == 6);
}

TEST_CASE("a summary starts afresh when the device fails, and a stand-in gives it no data", "[summary]") {
  const auto operation = GENERATE(GpuOperation::launch, GpuOperation::download);
  const int failures = GENERATE(0, 1, SimulatedGpu::for_ever);
  CAPTURE(operation, failures);
  const Image image = awkward_integers({0, 0, 0, 64, 64, 16});
  SimulatedGpu gpu;
  gpu.fail(operation, 2, failures);
  const Node heavy = then_test_op(Graph{}.source(image), [](Expansion& node) {
    const Summary sum = node.add_summary(std::make_shared<IntegerSum>(node.input(), ReductionLayout{.work = 1e3}));
    return node.add_area<PlusSum>(node.input(), sum, AreaLayout{.work = 1e3});
  });
  Report report;
  const Image added = gpu.engine({.tile = 32}).render(heavy, {.format = whole_numbers, .report = &report});
  CHECK(integers_of(added) == with_sum_added(integers_of(image)));
  CHECK(gpu.counts().failures == std::min(failures, 2));
  CHECK((report.nodes.back().device == "cpu") == (failures > 1));
  CHECK(gpu.counts().builds_ahead == 1);
}

TEST_CASE("a job's share of the budget follows the options", "[summary]") {
  const auto pixels_with = [](EngineOptions options) {
    std::int64_t pixels = 0;
    Engine{std::move(options)}.describe(then_test_op(Graph{}.add("color"), [&](Expansion& node) {
      pixels = node.pixels_per_job(16);
      return node.input();
    }));
    return pixels;
  };
  CHECK(pixels_with({.device = "cpu", .memory = 64 << 20, .device_memory = 1 << 20}) == 1 << 20);
  CHECK(pixels_with({.device = "opencl", .memory = 64 << 20, .device_memory = 1 << 20}) == 1 << 14);
  CHECK(pixels_with({.device = "cpu", .tile = 8}) == 64);
  CHECK(pixels_with({.device = "cpu", .memory = 10}) == 1);
}

TEST_CASE("labels stay labels while they are moved, and not once they are computed", "[summary]") {
  const Image labels{{summed_bounds, whole_numbers, {.labels = true}}};
  const Node source = Graph{}.source(labels);
  const auto are_labels = [](const Node& node) { return cpu().engine().describe(node).metadata.labels; };
  CHECK(are_labels(source.then("crop", {{"width", 5}, {"height", 5}})));
  CHECK(are_labels(source.then("rotate", {{"degrees", 90}})));
  CHECK(are_labels(plus_sum(source)));
  for (const char* op : {"gaussian-blur", "threshold", "window", "noise-hurl"}) {
    CAPTURE(op);
    CHECK(!are_labels(source.then(op)));
  }
  CHECK(!are_labels(source.then("multiply", {{"value", 2}})));
  CHECK(!are_labels(source.then("expression", {{"formula", "in * 2"}})));
}

}  // namespace kiln::test
