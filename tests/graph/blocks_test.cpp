// Area ops that compute whole blocks.

#include "tests/support/catch.hpp"
#include "tests/support/test_op.hpp"
#include "tests/support/testing.hpp"

#include <kiln/engine/interval.hpp>

#include <mutex>

namespace kiln::test {
namespace {

/// Writes zeros, and records the regions of its jobs on either device.
class BlockRecorder final : public AreaOp {
public:
  BlockRecorder(AreaLayout layout, std::vector<Region>& jobs) : layout_(std::move(layout)), jobs_(jobs) {}

  AreaLayout layout() const override { return layout_; }

  void process(Job& job) const override {
    const Floats& out = job.output();
    for (std::int64_t z = out.region.z; z < out.region.back(); ++z) {
      for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) std::fill_n(out.row(y, z), out.row_floats(), 0);
    }
    const std::scoped_lock lock{mutex_};
    jobs_.push_back(out.region);
  }

  void cl_process(ClJob& job) const override { jobs_.push_back(job.region()); }

private:
  AreaLayout layout_;
  std::vector<Region>& jobs_;
  mutable std::mutex mutex_;
};

Node recorded(const AreaLayout& layout, std::vector<Region>& jobs) {
  return then_test_op(Graph{}.add("color"),
                      [&, layout](Expansion& node) { return node.add_area<BlockRecorder>(layout, jobs); });
}

}  // namespace

TEST_CASE("jobs are cut between an op's blocks, however a region lies across them", "[blocks]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  CAPTURE(backend);
  const Region bounds{-5, 3, 1, 900, 700, 12}, region{100, 50, 2, 650, 600, 9};
  const std::array<std::int64_t, 3> block{210, 190, 4};
  std::vector<Region> jobs;
  // So much work makes any device cut its tiles as small as it may.
  const Node node = recorded({.outputs = {{bounds, scalar_data}}, .work = 1e12, .block = block}, jobs);
  backend.engine().render(node, {.region = region});

  CHECK(jobs.size() == 4 * 4 * 3);
  for (const Region& job : jobs) {
    const auto start = [&](std::size_t axis) {
      const std::int64_t at = axes_of(job).at(axis).start;
      return at - (at - axes_of(bounds).at(axis).start) % block.at(axis);
    };
    CHECK(job == intersection(region, {start(0), start(1), start(2), block[0], block[1], block[2]}));
  }
}

TEST_CASE("the scratch memory of a job on the CPU counts against the budget", "[blocks]") {
  std::vector<Region> jobs;
  const Node node = recorded(
      {.outputs = {{{0, 0, 0, 64, 64, 1}, scalar_data}}, .block = {32, 32, 1}, .host_scratch_bytes = 40 << 10}, jobs);
  CHECK_THROWS_WITH(Engine({.device = "cpu", .memory = 30 << 20}).render(node), Mentions("--memory 4"));
  CHECK_NOTHROW(Engine({.device = "cpu", .memory = 42 << 20}).render(node));
}

TEST_CASE("a block needs all three sides", "[blocks]") {
  std::vector<Region> jobs;
  const Node node = recorded({.outputs = {{{0, 0, 0, 64, 64, 1}, scalar_data}}, .block = {32, 32}}, jobs);
  CHECK_THROWS_WITH(cpu().engine().describe(node), Mentions("all three"));
}

}  // namespace kiln::test
