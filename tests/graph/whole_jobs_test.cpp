// Graphs with several sweeps in a row, and ops that work on a whole image at once.

#include "tests/graph/integer_sum.hpp"
#include "tests/graph/simulated_gpu.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

namespace kiln::test {
namespace {

/// An image of it takes 1 MiB.
const Region job_bounds{0, 0, 0, 64, 64, 64};

/// As `plus_sum`, with a layout of its own for the op that adds.
template <int number>
Node plus_sum_with(const Node& input, const AreaLayout& layout) {
  return then_test_op(input, [layout](Expansion& node) {
    const Summary sum = node.add_summary(std::make_shared<IntegerSum>(node.input(), ReductionLayout{}));
    return node.add_area<PlusSum>(node.input(), sum, layout);
  });
}

/// How many times over the stages of a kind went through an image of `job_bounds` for a node.
double passes_of(const Report& report, std::size_t node, const std::string& kind) {
  double pixels = 0;
  for (const Report::Event& event : report.timeline) {
    if (event.kind == kind && event.nodes.front() == report.nodes.at(node).id) pixels += volume_of(event.region);
  }
  return std::round(pixels / volume_of(job_bounds));
}

}  // namespace

TEST_CASE("among many sweeps a costly image is made once, and a cheap one again", "[sweeps]") {
  const TemporaryFolder folder;
  const Image image = awkward_integers(job_bounds);
  cpu().engine().save(Graph{}.source(image), folder / "in.npy");
  const Node cheap = plus_sum(Graph{}.load(folder / "in.npy"));
  const Node last = plus_sum(plus_sum(plus_sum_with<0>(cheap, {.work = 1e3})));
  std::vector expected = integers_of(image);
  for (int i = 0; i < 4; ++i) expected = with_sum_added(expected);

  const char* device = GENERATE("cpu", "opencl");
  const std::uint64_t budget = GENERATE(512 << 10, 64 << 20);
  CAPTURE(device, budget);
  Report report;
  Engine engine{{.device = device, .memory = budget, .device_memory = budget}};
  CHECK(integers_of(engine.render(last, {.format = whole_numbers, .report = &report, .trace = true})) == expected);
  const bool is_short = budget < (1 << 20);
  CHECK(passes_of(report, 0, "read") == (is_short ? 3 : 1));
  CHECK(passes_of(report, 1, "compute") == (is_short ? 2 : 1));
  for (const std::size_t costly : {2, 3, 4}) CHECK(passes_of(report, costly, "compute") == 1);
  CHECK((report.spilled_bytes > 0) == is_short);
  CHECK(report.peak_host_bytes <= budget);
  CHECK(report.peak_device_bytes <= budget);
}

TEST_CASE("a cheap op with uncut axes is run again, unless it cannot stream", "[sweeps]") {
  const bool needs_whole_depth = GENERATE(false, true);
  const Node lines = plus_sum_with<7>(Graph{}.source(awkward_integers(job_bounds)),
                                      {.uncut = {true, !needs_whole_depth, needs_whole_depth}});
  Report report;
  Engine{{.device = "cpu", .memory = 512 << 10}}.render(plus_sum(lines), {.report = &report, .trace = true});
  CHECK(passes_of(report, 1, "compute") == (needs_whole_depth ? 1 : 2));
  CHECK((report.spilled_bytes > 0) == needs_whole_depth);
}

TEST_CASE("working ahead leaves a part of the budget to the rest of the process", "[sweeps]") {
  const Format voxels{.colours = 1, .light = Light::data, .type = SampleType::u16};
  const Node scan = Graph{}.source(ConstPixels::packed(nullptr, {0, 0, 0, 1024, 1024, 1024}, voxels));
  const Node labels = scan.then("threshold", {{"method", "otsu"}}).then("label");
  labels.then("measure");
  const Explanation plan = Engine{{.device = "cpu", .memory = 512 << 20}}.explain(labels.graph());
  CHECK(plan.least_host_bytes > 192 << 20);
  CHECK(plan.most_host_bytes == 384 << 20);
}

TEST_CASE("an output that does not wait for the last sweep is made together with it", "[sweeps]") {
  const TemporaryFolder folder;
  const Image image = awkward_integers(job_bounds);
  const Node costly = plus_sum_with<5>(Graph{}.source(image), {.work = 1e3});
  const Node measured = then_test_op(costly, [](Expansion& node) {
    node.add_values(node.add_summary(std::make_shared<IntegerSum>(node.input(), ReductionLayout{})));
    return node.input();
  });
  OpDefinition saving = *NodeAccess::data(measured).op;
  saving.info.saves = true;
  NodeAccess::data(measured).op = &saving;
  measured.then("save", {{"path", folder / "out.npy"}});

  Report report;
  Engine{{.device = GENERATE("cpu", "opencl"), .memory = 512 << 10, .device_memory = 512 << 10}}.run(
      measured.graph(), {.report = &report, .trace = true});
  const std::vector expected = with_sum_added(integers_of(image));
  CHECK(integers_of(cpu().render(Graph{}.load(folder / "out.npy"), {.format = whole_numbers})) == expected);
  CHECK(report.nodes.at(2).values["sum"] == std::vector{static_cast<double>(sum_of(expected))});
  CHECK(passes_of(report, 1, "compute") == 1);
  CHECK(report.spilled_bytes == 0);
}

TEST_CASE("an op that needs the whole image is refused by name, with a budget that is enough", "[sweeps]") {
  const Image image = awkward_integers(job_bounds);
  const AreaLayout whole{.device_scratch_bytes = 80, .uncut = {true, true, true}, .host_scratch_bytes = 80};
  const Node node = plus_sum_with<1>(plus_sum(Graph{}.source(image)), whole);
  node.set({"id", "flood"});
  const bool on_device = GENERATE(false, true);
  const auto render_within = [&](std::uint64_t mebibytes) {
    EngineOptions options{.device = on_device ? "opencl" : "cpu", .threads = 2};
    (on_device ? options.device_memory : options.memory) = mebibytes << 20;
    return integers_of(Engine{options}.render(node, {.format = whole_numbers}));
  };
  CHECK_THROWS_WITH(render_within(8), Mentions("flood") && Mentions("the whole image at once") &&
                                          Mentions(on_device ? "--device-memory 24M" : "--memory 23M"));
  CHECK(render_within(on_device ? 24 : 23) == with_sum_added(with_sum_added(integers_of(image))));
}

TEST_CASE("a small image is not held where that would leave no room for a whole image", "[sweeps]") {
  const Node source = Graph{}.source(awkward_integers(job_bounds));
  const Node large = plus_sum_with<6>(source, {.device_scratch_bytes = 80, .uncut = {true, true, true}});
  const Node cheap = plus_sum(source);
  const Node both = plus_sum(cheap).then("add", {{"aux", plus_sum(plus_sum(large))}});
  const Explanation plan = Engine{{.device = "opencl", .device_memory = 24 << 20}}.explain(both);
  CHECK(plan.least_device_bytes <= 24 << 20);
  const Explanation roomy = Engine{{.device = "opencl", .device_memory = 64 << 20}}.explain(both);
  CHECK(roomy.least_device_bytes > plan.least_device_bytes);
}

TEST_CASE("under auto, only the op that is too large for the device goes to the CPU", "[sweeps]") {
  const Image image = awkward_integers(job_bounds);
  const Node heavy = plus_sum_with<2>(Graph{}.source(image), {.work = 1e4});
  const Node large = plus_sum_with<3>(heavy, {.work = 1e4, .device_scratch_bytes = 80, .uncut = {true, true, true}});
  Engine engine = SimulatedGpu{}.engine({.device_memory = 8 << 20});
  Report report;
  CHECK(integers_of(engine.render(large, {.format = whole_numbers, .report = &report, .trace = true})) ==
        with_sum_added(with_sum_added(integers_of(image))));
  CHECK(report.warnings.empty());
  for (const Report::Event& event : report.timeline) {
    if (event.kind != "compute" || event.region.pixels() == 1) continue;
    CHECK(event.on_device == (event.nodes.front() == report.nodes.at(1).id));
  }
}

TEST_CASE("blocks with an uncut axis are never cut", "[sweeps]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  const Node slabs = plus_sum_with<4>(Graph{}.source(awkward_integers(job_bounds)),
                                      {.uncut = {true, true, false}, .block = {64, 64, 24}});
  const Explanation plan = backend.engine(16).explain(slabs, {.format = whole_numbers});
  const auto is_slabs = [](const Explanation::Stage& stage) {
    return stage.tile == std::array<std::int64_t, 3>{64, 64, 24};
  };
  CHECK(std::ranges::count_if(plan.stages, is_slabs) == 1);
}

}  // namespace kiln::test
