#include "engine/progress_monitor.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <fmt/format.h>
#include <kiln/engine/file_format.hpp>
#include <kiln/engine/op.hpp>
#include <kiln/engine/parallel.hpp>
#include <kiln/engine/registry.hpp>

#include <algorithm>
#include <atomic>
#include <random>
#include <thread>

namespace kiln::test {
namespace {

/// What the slow ops below have done. The render is asked to stop once they have begun.
struct SlowWork {
  static inline std::atomic<int> steps, steps_at_stop;

  static RenderOptions stopping() {
    steps = steps_at_stop = 0;
    return {.progress = [](double /*done*/) { return (steps_at_stop = steps.load()) == 0; }};
  }

  static void step() {
    ++steps;
    std::this_thread::sleep_for(std::chrono::milliseconds{1});
  }
};

/// Declares so much work that each pixel is a job of its own.
class SlowPixels final : public AreaOp {
public:
  static constexpr OpInfo info{.name = "test:slow-pixels", .summary = "Takes long over each pixel."};

  explicit SlowPixels(const Expansion& node) : input_{node.input(), node.input().format()} {}

  AreaLayout layout() const override { return {.inputs = {input_}, .outputs = {input_.wire.info()}, .work = 1e11}; }

  void process(Job& job) const override {
    SlowWork::step();
    *job.output().data = 0;
  }

  void cl_process(ClJob& job) const override {
    SlowWork::step();
    job.launch({.source = "__kernel void clear(IMAGES) { if (get_global_id(0) + get_global_id(1) == 0) "
                          "store(JOB.x, JOB.y, JOB.z, 0.0f); }",
                .kernel = "clear"});
  }

private:
  Reading input_;
};

constexpr int preparation_steps = 4000;

/// Prepares in parallel, as a path does, and rewords errors, as a file's reader does.
struct SlowPreparation {
  static constexpr OpInfo info{.name = "test:slow-preparation", .summary = "Takes long to plan."};

  static Wire expand(Expansion& node) try {
    parallel_for(preparation_steps, [](std::size_t /*index*/) { SlowWork::step(); });
    return node.input();
  } catch (const Error& error) {
    throw Error(std::string{"while preparing: "} + error.what());
  }
};

const RegisterOp<SlowPixels> slow_pixels;
const RegisterOp<SlowPreparation> slow_preparation;

struct CallersOwn {};

Node small_square() { return Graph{}.source(flat_image({0, 0, 0, 64, 64, 1}, scalar_data, {1})); }

}  // namespace

TEST_CASE("a render stops within a tile, after the jobs that have begun", "[cancellation]") {
  const Backend backend = GENERATE(cpu(), backends().back());
  CAPTURE(backend);
  CHECK_THROWS_AS(backend.render(small_square().then("test:slow-pixels"), SlowWork::stopping()), Cancelled);
  CHECK(SlowWork::steps < 64 * 64);
  CHECK(SlowWork::steps - SlowWork::steps_at_stop < 64);
}

TEST_CASE("a render stops while an op prepares", "[cancellation]") {
  CHECK_THROWS_AS(cpu().engine().describe(small_square().then("test:slow-preparation"), SlowWork::stopping()),
                  Cancelled);
  CHECK(SlowWork::steps < preparation_steps);
  CHECK(SlowWork::steps - SlowWork::steps_at_stop < 64);
}

TEST_CASE("the slowest ops stop before they finish a tile", "[cancellation]") {
  const auto [op, name, value] = GENERATE(table<std::string, std::string, std::string>(
      {{"bilateral-filter", "blur-radius", "200"}, {"median-blur", "radius", "400"}, {"median", "size", "801x801x1"}}));
  CAPTURE(op);
  const Node node = Graph{}.source(random_image({0, 0, 0, 2000, 128, 1}, rgb)).then(op, {{name, value}});
  double done_at_stop = -1;
  const auto stop = [&](double done) { return done_at_stop = done, false; };
  CHECK_THROWS_AS(Engine({.device = "cpu", .threads = 1}).render(node, {.progress = stop}), Cancelled);
  CHECK(done_at_stop == 0);
}

TEST_CASE("a callback's exception reaches the caller as it is", "[cancellation]") {
  Engine& engine = cpu().engine();
  CHECK_THROWS_AS(engine.scan(small_square(), [](const ConstPixels&) { throw CallersOwn{}; }), CallersOwn);
  CHECK_THROWS_AS(engine.scan(small_square(), [](const ConstPixels&) { throw std::out_of_range{"mine"}; }),
                  std::out_of_range);

  // The last two call it during a reduction, and between the jobs of an op.
  const std::string op = GENERATE("absolute", "window", "test:slow-pixels");
  CAPTURE(op);
  CHECK_THROWS_AS(engine.render(small_square().then(op), {.progress = [](double) -> bool { throw CallersOwn{}; }}),
                  CallersOwn);
}

TEST_CASE("a render stops within one band of a tangled path", "[cancellation]") {
  std::minstd_rand random;
  std::string path = "M";
  for (int i = 0; i < 100'000; ++i) path += fmt::format(" {} {}", random() % 2000, random() % 16);
  int calls = 0;
  const Node node = Graph{}.add("contour-fill", {{"d", path}});
  CHECK_THROWS_AS(cpu().engine().describe(node, {.progress = [&](double /*done*/) { return ++calls < 4; }}), Cancelled);
}

TEST_CASE("an encoder that works on the whole image in one call looks for a stop", "[cancel]") {
  const auto [name, option] =
      GENERATE(std::pair{"WebP", "lossless"}, std::pair{"WebP", "optimize"}, std::pair{"JPEG", "progressive"});
  CAPTURE(name, option);
  const Image image = random_image({.width = 64, .height = 64}, Format::rgb8());
  Params save{find_op("save").params};
  save.set(option, true);
  const std::vector<FileFormat> formats = all_file_formats();
  const auto format = std::ranges::find(formats, std::string_view{name}, &FileFormat::name);
  const auto writer = format->create({.levels = {image.info()}, .params = save, .sink = memory_sink()});
  writer->write(0, image.pixels());

  const std::function<bool(double)> stop = [](double /*done*/) { return false; };
  ProgressMonitor monitor{stop};
  REQUIRE_THROWS_AS(monitor.report(0), Cancelled);
  const ProgressMonitor::Scope scope{&monitor};
  CHECK_THROWS_AS(writer->finish(), Cancelled);
}

}  // namespace kiln::test
