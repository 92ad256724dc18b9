// Area ops that need far more of their input than they make.

#include "tests/support/catch.hpp"
#include "tests/support/test_op.hpp"
#include "tests/support/testing.hpp"

#include <mutex>

namespace kiln::test {
namespace {

/// What the jobs of a HalfTurn were given.
struct JobsSeen {
  std::mutex mutex;
  std::size_t count = 0;
  std::int64_t largest = 0;
};

/// Turns a picture by half a turn, but says that it needs more than that takes.
class HalfTurn : public AreaOp {
public:
  using Needs = std::function<Region(const Region& output)>;

  HalfTurn(const Wire& input, Needs needs, JobsSeen& seen)
      : input_(as_it_is(input, Edge::clamp)), needs_(std::move(needs)), seen_(seen) {}

  AreaLayout layout() const override {
    return {.inputs = {input_}, .outputs = {{input_.wire.bounds(), input_.format}}};
  }
  Region needs(std::size_t /*input*/, const Region& output) const override { return needs_(output); }

  void process(Job& job) const override {
    const Floats& out = job.output();
    if (job.input().region != needs_(out.region)) throw Error("the job was not given what it needs");
    const Region& all = input_.wire.bounds();
    for (std::int64_t y = out.region.y; y < out.region.bottom(); ++y) {
      for (std::int64_t x = out.region.x; x < out.region.right(); ++x) {
        *out.at(x, y) = *job.input().at(all.width - 1 - x, all.height - 1 - y);
      }
    }
    const std::scoped_lock lock{seen_.mutex};
    ++seen_.count;
    seen_.largest = std::max(seen_.largest, out.region.pixels());
  }

  void cl_process(ClJob& job) const override {
    constexpr std::string_view source = R"(
      __kernel void half_turn(IMAGES, int right, int bottom) {
        const int x = JOB.x + get_global_id(0), y = JOB.y + get_global_id(1);
        store(x, y, 0, load(right - x, bottom - y, 0));
      })";
    const Region& all = input_.wire.bounds();
    job.launch({.source = source, .kernel = "half_turn", .items = {job.region().width, job.region().height, 1}},
               {static_cast<int>(all.width - 1), static_cast<int>(all.height - 1)});
  }

private:
  Reading input_;
  Needs needs_;
  JobsSeen& seen_;
};

/// 24 MiB as floats, which the op must be given converted.
const Region far_bounds{0, 0, 0, 2048, 3072, 1};

double far_value(std::int64_t x, std::int64_t y) { return static_cast<double>((x * 7 + y * 13) % 251); }

Node half_turned(const HalfTurn::Needs& needs, JobsSeen& seen) {
  static const Image image = make_image(far_bounds, {.colours = 1, .light = Light::data, .type = SampleType::u8},
                                        [](auto x, auto y, auto...) { return far_value(x, y); });
  return then_test_op(Graph{}.source(image),
                      [needs, &seen](Expansion& node) { return node.add_area<HalfTurn>(node.input(), needs, seen); });
}

double error_in_half_turn(const Image& image) {
  return difference(
      image, [](auto x, auto y, auto...) { return far_value(far_bounds.width - 1 - x, far_bounds.height - 1 - y); });
}

Region mirrored_box(const Region& part) {
  return {far_bounds.width - part.right(), far_bounds.height - part.bottom(), 0, part.width, part.height, 1};
}

}  // namespace

TEST_CASE("an op that needs nearly everything gets few tiles of many short jobs", "[far-reach]") {
  const HalfTurn::Needs whole = [](const Region&) { return far_bounds; };
  const HalfTurn::Needs huge_halo = [](const Region& part) { return part.grown(far_bounds.width, far_bounds.height); };
  // It needs everything near one column, and little elsewhere.
  const HalfTurn::Needs in_places = [](const Region& part) {
    return part.x <= 1500 && 1500 < part.right() ? far_bounds : mirrored_box(part);
  };
  const int kind = GENERATE(0, 1, 2);
  CAPTURE(kind);
  JobsSeen seen;
  const Node node = half_turned(std::array{whole, huge_halo, in_places}.at(kind), seen);
  Engine engine{{.device = "cpu", .memory = 1 << 30}};

  const std::vector<Explanation::Stage> stages = engine.explain(node).stages;
  CHECK(std::ranges::find(stages, "compute", &Explanation::Stage::kind)->tiles <= 4);
  CHECK(error_in_half_turn(engine.render(node)) == 0);
  CHECK(seen.count < 200);
  CHECK(seen.largest <= far_bounds.pixels() / 12);
}

TEST_CASE("the pixels that jobs share count against the budget once", "[far-reach]") {
  JobsSeen seen;
  const Node node = half_turned([](const Region&) { return far_bounds; }, seen);
  CHECK(error_in_half_turn(Engine{{.device = "cpu", .memory = 26 << 20}}.render(node)) == 0);
  CHECK_THROWS_WITH(Engine({.device = "cpu", .memory = 20 << 20}).render(node), Mentions("--memory 24M"));
  CHECK(error_in_half_turn(backends().back().render(node)) == 0);
}

TEST_CASE("jobs gather their own pixels if the budget has no room for a shared copy", "[far-reach]") {
  JobsSeen seen;
  const Node node = half_turned([](const Region& part) { return mirrored_box(part).grown(1000, 1000); }, seen);
  const RenderOptions band{.region = {0, 0, 0, far_bounds.width, 64, 1}};
  CHECK(cpu().engine().explain(node, band).least_host_bytes > 30 << 20);
  CHECK(error_in_half_turn(Engine{{.device = "cpu", .memory = 20 << 20}}.render(node, band)) == 0);
}

TEST_CASE("an op that needs a box from afar keeps its small tiles", "[far-reach]") {
  JobsSeen seen;
  const Node node = half_turned(mirrored_box, seen);
  const std::vector<Explanation::Stage> stages = cpu().engine().explain(node).stages;
  CHECK(std::ranges::find(stages, "compute", &Explanation::Stage::kind)->tiles == 6);
}

}  // namespace kiln::test
