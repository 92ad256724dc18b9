// The choice between placements whose costs are known, for renders that are not alone.

#include "graph/plan/choice.hpp"
#include "tests/support/catch.hpp"

namespace kiln::test {
namespace {

constexpr std::size_t on_cpu = 0, on_device = 1;

/// A photograph whose decoding hides its computing. It takes 0.1 s of all the cores, or 0.02 s beside a device that
/// needs 0.8 s to start.
Alternatives photo() {
  return {.costs = {{.running = 0.2, .shared = 0.1}, {.running = 0.2, .shared = 0.02, .startup = 0.8}},
          .opening_seconds = 0.4};
}

Workload having_taken(const Timings& timings) {
  return {.timings_of = [timings](std::uint64_t /*job*/) { return timings; }};
}

}  // namespace

TEST_CASE("a device gains nothing for one file that waits for its codec", "[choice]") {
  const Choice choice = choose(photo(), {.renders_left = 1000});
  CHECK(choice.taken == on_cpu);
  CHECK(choice.forgone_seconds == 0);
  CHECK(!choice.starts_ahead);
}

TEST_CASE("the CPU takes as many files of a batch as it finishes during the start-up", "[choice]") {
  const Choice fourth = choose(photo(), {.side_by_side = 4, .renders_left = 48});
  CHECK(fourth.taken == on_cpu);
  CHECK(fourth.starts_ahead);
  // Sixteen take 1.6 s on the CPU, and 0.8 + 0.32 s on the device.
  CHECK(choose(photo(), {.side_by_side = 16, .renders_left = 48}).taken == on_device);
}

TEST_CASE("a render waits for a start-up that is nearly done, but not for ever", "[choice]") {
  const auto taken = [](double cpu_seconds, double starting_seconds) {
    const Alternatives frame{.costs = {{.running = cpu_seconds}, {.running = 0.01, .startup = 0.8}}};
    return choose(frame, {.starting_seconds = starting_seconds}).taken;
  };
  CHECK(taken(0.4, 0.1) == on_cpu);
  CHECK(taken(0.4, 0.6) == on_device);
  CHECK(taken(0.04, 5) == on_cpu);
}

TEST_CASE("a loop of unknown length starts the device once it has lost a tenth of a second", "[choice]") {
  const Alternatives frame{.costs = {{.running = 0.03}, {.running = 0.01, .startup = 0.8}}, .opening_seconds = 0.4};
  CHECK(!choose(frame, {.forgone_seconds = 0.06}).starts_ahead);
  CHECK(choose(frame, {.forgone_seconds = 0.1}).starts_ahead);
  CHECK(!choose(frame, {.renders_left = 3, .forgone_seconds = 0.1}).starts_ahead);
}

TEST_CASE("a job that repeats tries a close alternative, and keeps the faster", "[choice]") {
  const Alternatives close{.costs = {{.running = 0.010}, {.running = 0.015}}};
  CHECK(choose(close, having_taken({{{9, 0.010}}})).taken == on_cpu);
  CHECK(choose(close, having_taken({{{10, 0.010}}})).taken == on_device);
  CHECK(choose(close, having_taken({{{10, 0.010}, {2, 0.012}}})).taken == on_cpu);
  CHECK(choose(close, having_taken({{{10, 0.010}, {2, 0.006}}})).taken == on_device);

  const Alternatives far{.costs = {{.running = 0.010}, {.running = 0.030}}};
  CHECK(choose(far, having_taken({{{1000, 0.010}}})).taken == on_cpu);
  CHECK(choose(far, having_taken({{{2, 0.050}}})).taken == on_device);
}

}  // namespace kiln::test
