// Area ops whose jobs cover a whole axis.

#include "tests/graph/running_fold.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

namespace kiln::test {
namespace {

double summand(std::int64_t x, std::int64_t y, std::int64_t z, int /*channel*/) {
  return static_cast<double>((x * x + 3 * y + 5 * z + 100) % 7);
}

Node running_sum(const Node& input, std::size_t axis) {
  return then_test_op(input, [axis](Expansion& node) { return node.add_area<RunningFold>(node.input(), axis); });
}

/// A running sum down columns, which records how far apart the rows of its input are.
class StrideRecorder final : public RunningFold {
public:
  StrideRecorder(const Wire& input, std::ptrdiff_t& stride) : RunningFold(input, 1), stride_(stride) {}

  void process(Job& job) const override {
    stride_ = job.input().row_stride;
    RunningFold::process(job);
  }

private:
  std::ptrdiff_t& stride_;
};

Pattern running_sum_in(const Region& bounds, std::size_t axis) {
  return [=](std::int64_t x, std::int64_t y, std::int64_t z, int /*channel*/) {
    double sum = 0;
    for (std::array at{x, y, z}; bounds.contains({at[0], at[1], at[2], 1, 1, 1}); --at.at(axis)) {
      sum += summand(at[0], at[1], at[2], 0);
    }
    return sum;
  };
}

}  // namespace

TEST_CASE("an uncut axis is whole in every job, for any region and tiles", "[uncut]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  const std::size_t axis = GENERATE(0, 1, 2);
  CAPTURE(backend, axis);
  const Region bounds{-4, 3, 1, 23, 17, 11};
  const Node sums = running_sum(Graph{}.source(make_image(bounds, scalar_data, summand)), axis);
  for (const std::int64_t tile : {0, 4}) {
    CHECK(difference(backend.render(sums, {}, tile), running_sum_in(bounds, axis)) == 0);
    CHECK(difference(backend.render(sums, {.region = {5, 9, 6, 7, 3, 2}}, tile), running_sum_in(bounds, axis)) == 0);
  }
}

TEST_CASE("a region needs whole lines of an uncut axis, and a change spoils whole lines", "[uncut]") {
  const Region bounds{0, 0, 0, 64, 48, 1};
  Image image = make_image(bounds, scalar_data, summand);
  const Node source = Graph{}.source(image), sums = running_sum(source, 1);
  CHECK(cpu().engine().needs(sums, source, {{5, 9, 0, 7, 3, 1}}).front() == std::vector<Region>{{5, 0, 0, 7, 48, 1}});

  Engine caching{{.device = "cpu", .tile = 16, .cache = 1 << 20}};
  caching.render(sums);
  *reinterpret_cast<float*>(image.pixels().at(20, 2)) += 100;
  source.changed({20, 2, 0, 1, 1, 1});
  Report report;
  const Image changed = caching.render(sums, {.report = &report});
  CHECK(sample(changed, 20, 47, 0, 0) == running_sum_in(bounds, 1)(20, 47, 0, 0) + 100);
  CHECK(report.nodes.back().pixels <= 16 * 48);
}

TEST_CASE("whole columns of a file stay within a budget that is smaller than the file", "[uncut]") {
  const TemporaryFolder folder;
  const Region bounds{0, 0, 0, 1500, 200, 1};
  cpu().engine().save(Graph{}.source(make_image(bounds, scalar_data, summand)), folder / "in.npy");
  Report report;
  Engine{{.device = "cpu", .memory = 400 << 10}}.save(running_sum(Graph{}.load(folder / "in.npy"), 1),
                                                      folder / "out.npy", {}, {.report = &report});
  CHECK(report.peak_host_bytes <= 400 << 10);
  const Image last_rows = cpu().render(Graph{}.load(folder / "out.npy"), {.region = {0, 197, 0, 1500, 3, 1}});
  CHECK(difference(last_rows, running_sum_in(bounds, 1)) == 0);
}

TEST_CASE("the floats of an uncut job count against the budget until they are converted", "[uncut]") {
  // The one row is 20 MiB as floats, and a little padding. The op needs that much for its input, and again for its
  // output.
  const Format bytes{.colours = 1, .light = Light::data, .type = SampleType::u8};
  const Region row{0, 0, 0, 5 << 20, 1, 1};
  const std::vector<std::byte> zeros(row.pixels());
  const Node sums = running_sum(Graph{}.source(ConstPixels::packed(zeros.data(), row, bytes)), 0);
  CHECK_THROWS_WITH(Engine({.device = "cpu", .memory = 30 << 20}).render(sums, {.format = bytes}),
                    Mentions("--memory 41M"));
}

TEST_CASE("a long uncut column is gathered without padding", "[uncut]") {
  const Format bytes{.colours = 1, .light = Light::data, .type = SampleType::u8};
  const Region column{0, 0, 0, 1, 1 << 19, 1};
  const std::vector ones(column.pixels(), std::byte{1});
  std::ptrdiff_t stride = 0;
  const Node sums = then_test_op(Graph{}.source(ConstPixels::packed(ones.data(), column, bytes)),
                                 [&](Expansion& node) { return node.add_area<StrideRecorder>(node.input(), stride); });
  CHECK(difference(cpu().render(sums), [](auto, auto y, auto...) { return y + 1; }) == 0);
  CHECK(stride == 1);
}

TEST_CASE("an uncut axis must be bounded", "[uncut]") {
  CHECK_THROWS_WITH(cpu().engine().describe(running_sum(Graph{}.add("color"), 0)), Mentions("unbounded: crop"));
}

}  // namespace kiln::test
