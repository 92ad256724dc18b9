// The planner on imagined machines. Nothing here runs a pixel.

#include "graph/plan/describe.hpp"
#include "graph/plan/min_cut.hpp"
#include "graph/plan/passes.hpp"
#include "graph/plan/step_builder.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <random>

namespace kiln::test {
namespace {

/// A laptop beside a strong GPU whose driver is open, and has built everything.
Machine warm_machine() {
  return {.threads = 4,
          .cpu = {40e9, 50e9},
          .host_budget = 8ULL << 30U,
          .device = DeviceProfile{.budget = 8ULL << 30U,
                                  .max_allocation = 2ULL << 30U,
                                  .rates = {1e12, 1e13},
                                  .bus_bytes = 10e9,
                                  .launch_seconds = 20e-6,
                                  .build_seconds = 0.4,
                                  .is_built = [](std::uint64_t) { return true; }}};
}

/// Pixels that are never read, and so need no memory.
Node imagined_image(std::int64_t side, const Format& format = rgba) {
  return Graph{}.source(ConstPixels::packed(nullptr, {0, 0, 0, side, side, 1}, format));
}

Node heavy(const Node& node, const std::string& id) {
  // A line along z is always a direct sum.
  std::vector<double> weights(961);
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = static_cast<double>(i * i % 13 + 1);
  return node.then("convolve3d", {{"size", "1x1x961"}, {"weights", weights}, {"id", id}});
}

struct Placed {
  Placed(Node result, const Machine& machine) : node(std::move(result)) {
    const std::size_t index = NodeAccess::index(node);
    Description description = describe(NodeAccess::dag(node), {&index, 1}, {.warn = [](const std::string&) {}});
    const Wire wire = description.nodes.at(index).result;
    steps = std::move(description.steps);
    StepBuilder{steps, index, Pin::none}.deliver(wire, {{Pixels::packed(nullptr, wire.bounds(), wire.format())}});
    find_regions(steps);
    placement = place(steps, machine);
  }

  bool on_device(const std::string& id) const {
    const std::size_t index = NodeAccess::dag(node).ids.at(id);
    return std::ranges::any_of(
        steps.all, [&](const Step& step) { return step.node == index && !step.is_conversion && step.on_device; });
  }

  Plan plan(const Machine& machine) const {
    Steps planned = steps;
    return make_plan(planned, {.machine_for = [&](const Steps&) { return machine; }});
  }

  Node node;
  Steps steps;
  Placement placement;
};

double cost_of(const SplitProblem& problem, const std::vector<bool>& sides) {
  double cost = 0;
  for (std::size_t i = 0; i < sides.size(); ++i)
    cost += sides[i] ? problem.items[i].on_second : problem.items[i].on_first;
  for (const auto& tie : problem.ties) {
    const auto differs = [&](std::size_t member) { return sides[member] != sides[tie.members.front()]; };
    if (std::ranges::any_of(tie.members, differs)) cost += tie.cost;
  }
  return cost;
}

}  // namespace

TEST_CASE("the minimum cut is as cheap as the best of all splits", "[placement]") {
  constexpr unsigned items = 8;
  std::mt19937 random{GENERATE(Catch::Generators::range(0U, 40U))};
  const auto price = [&] { return static_cast<double>(random() % 100); };
  SplitProblem problem;
  for (unsigned i = 0; i < items; ++i) {
    problem.items.push_back({price(), price()});
    problem.ties.push_back({{random() % items, random() % items, random() % items}, price() / 2});
  }
  double best = HUGE_VAL;
  for (unsigned bits = 0; bits < 1U << items; ++bits) {
    std::vector<bool> sides;
    for (unsigned i = 0; i < items; ++i) sides.push_back((bits >> i & 1U) != 0);
    best = std::min(best, cost_of(problem, sides));
  }
  CHECK(cost_of(problem, cheapest_split(problem)) == best);
}

TEST_CASE("heavy work goes to the device, and work that is cheaper than the bus does not", "[placement]") {
  CHECK(Placed{heavy(imagined_image(4096), "op"), warm_machine()}.on_device("op"));
  CHECK(!Placed{imagined_image(4096).then("invert-linear", {{"id", "op"}}), warm_machine()}.on_device("op"));

  Machine slow_bus = warm_machine();
  slow_bus.device->bus_bytes = 1e8;
  CHECK(!Placed{heavy(imagined_image(4096), "op"), slow_bus}.on_device("op"));
}

TEST_CASE("a job shorter than start-up stays on the CPU, and a longer one waits for the device", "[placement]") {
  Machine cold = warm_machine();
  SECTION("opening the driver") { cold.device->opening_seconds = 0.4; }
  SECTION("building the kernel") { cold.device->is_built = nullptr; }

  const Placed brief{heavy(imagined_image(512), "op"), cold};
  CHECK(!brief.on_device("op"));
  CHECK(brief.placement.choice.forgone_seconds > 0);
  CHECK(brief.placement.stages_to_start.empty());

  const Placed lengthy{heavy(imagined_image(16384), "op"), cold};
  CHECK(lengthy.on_device("op"));
  CHECK(lengthy.placement.waits_for_startup);
}

TEST_CASE("a split beats both pure plans when the heavy part is small", "[placement]") {
  const Node small = imagined_image(8192).then("downsample", {{"level", 3}, {"id", "shrink"}});
  const Placed placed{heavy(small, "heavy"), warm_machine()};
  CHECK(!placed.on_device("shrink"));
  CHECK(placed.on_device("heavy"));
  CHECK_THAT(placed.placement.why, Mentions("split"));
}

TEST_CASE("pins hold whatever they cost, and a cheap op stays between two on the device", "[placement]") {
  const Node pinned = heavy(imagined_image(4096), "heavy");
  pinned.set({"device", "cpu"});
  const Placed against{pinned.then("invert-linear", {{"id", "light"}, {"device", "opencl"}}), warm_machine()};
  CHECK(!against.on_device("heavy"));
  CHECK(against.on_device("light"));

  const Node between = heavy(imagined_image(4096), "first").then("invert-linear", {{"id", "light"}});
  CHECK(Placed{heavy(between, "last"), warm_machine()}.on_device("light"));
}

TEST_CASE("some drivers are never chosen unasked", "[placement]") {
  Machine machine = warm_machine();
  SECTION("one that runs on the CPU") { machine.device->is_accelerator = false; }
  SECTION("one that takes more memory than the budget") { machine.device->opening_bytes = machine.host_budget + 1; }
  CHECK(!Placed{heavy(imagined_image(4096), "op"), machine}.placement.uses_device);
}

TEST_CASE("the files of a batch share the memory that a driver takes", "[placement]") {
  Machine machine = warm_machine();
  machine.device->opening_bytes = 2 * machine.host_budget;
  machine.workload.side_by_side = 4;
  CHECK(Placed{heavy(imagined_image(4096), "op"), machine}.placement.uses_device);
}

TEST_CASE("a budget that is far too small is refused, naming one that does", "[placement]") {
  Machine machine{.host_budget = 1000};
  const Node cube = Graph{}.add("checkerboard").then("crop", {{"width", 700}, {"height", 700}, {"depth", 40}});
  const Placed placed{cube.then("gaussian-blur", {{"std-dev", 4}, {"std-dev-z", 3}}), machine};
  std::string refusal;
  try {
    placed.plan(machine);
  } catch (const Error& error) {
    refusal = error.what();
  }
  REQUIRE_THAT(refusal, Mentions("--memory "));
  machine.host_budget = std::stoull(refusal.substr(refusal.rfind(' '))) << 20U;
  CHECK(placed.plan(machine).schedule.peak.host <= machine.host_budget);
}

TEST_CASE("tiles fit both budgets and the largest buffer, at any size", "[placement]") {
  Machine machine = warm_machine();
  machine.prefers_device = GENERATE(false, true);
  machine.host_budget = machine.device->budget = 256 << 20;
  machine.device->max_allocation = 32 << 20;
  const Node blurred =
      imagined_image(40000).then("gaussian-blur", {{"std-dev", 3}}).then("gaussian-blur", {{"std-dev", 200}});
  const Plan plan = Placed{blurred, machine}.plan(machine);
  CHECK(plan.memory_limit.within({machine.host_budget, machine.device->budget}));
  CHECK(plan.schedule.peak.within(plan.memory_limit));
  CHECK(plan.schedule.largest_device_buffer <= machine.device->max_allocation);
}

}  // namespace kiln::test
