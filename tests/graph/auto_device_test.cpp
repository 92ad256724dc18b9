// What `auto` does with a fast, a slow, a small and a lost GPU, from an Engine's call to its pixels.

#include "tests/graph/simulated_gpu.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <thread>

namespace kiln::test {
namespace {

/// A blur of noise, which no pin sends to either device, and what the engine reported of its last render.
struct BlurJob {
  /// Renders the blur, and checks its pixels against the CPU's.
  void render(Engine& engine, std::int64_t renders_left = 0) {
    CHECK(difference(engine.render(blur, {.report = &report, .renders_left = renders_left}), expected) <= 1e-5);
  }

  /// Renders frames of video until one runs on the GPU, and returns whether one did within a generous time.
  bool play_until_on_gpu(Engine& engine) {
    for (int frame = 0; frame < 6000 && !ran_on_gpu(); ++frame) {
      std::this_thread::sleep_for(std::chrono::milliseconds{20});
      source.rebind(noise);
      engine.render(blur, {.report = &report});
    }
    return ran_on_gpu();
  }

  /// What the planner predicts on the simulated CPU.
  double cpu_seconds() const { return SimulatedGpu{}.engine({.device = "cpu"}).explain(blur).seconds; }

  bool ran_on_gpu() const { return report.nodes.at(1).device != "cpu"; }

  Image noise = random_image({0, 0, 0, 96, 128, 1}, grey);
  Node source = Graph{}.source(noise);
  Node blur = source.then("gaussian-blur", {{"std-dev", 2}});
  Image expected = cpu().render(blur);
  Report report;
};

}  // namespace

TEST_CASE("auto takes a fast GPU, and measures it once", "[auto-device]") {
  const SimulatedGpu gpu;
  BlurJob job;
  for (int process = 0; process < 2; ++process) {
    Engine engine = gpu.engine();
    job.render(engine);
    CHECK(job.ran_on_gpu());
    CHECK(job.report.kernel_launches > 0);
    CHECK(job.report.device_name == "Simulated GPU");
    CHECK(job.report.warnings.empty());
  }
  CHECK(gpu.counts().measurements == 1);
}

TEST_CASE("auto leaves a GPU that proves slow, and the next engine does not open it", "[auto-device]") {
  const SimulatedGpu gpu{{.speed = 0.1}};
  BlurJob job;
  for (const bool is_first : {true, false}) {
    Engine engine = gpu.engine();
    job.render(engine);
    CHECK(!job.ran_on_gpu());
    CHECK(job.report.opencl_opened == is_first);
    CHECK(job.report.warnings.empty());
  }
  CHECK(gpu.counts().measurements == 1);
  CHECK(gpu.counts().operations == 0);
}

TEST_CASE("a loop goes on on the CPU while the GPU starts, and then moves to it", "[auto-device]") {
  BlurJob job;
  SimulatedGpu gpu{{.startup_seconds = 1000 * job.cpu_seconds(), .render_seconds = job.cpu_seconds()}};
  SECTION("opening is slow") { gpu.stall_opening(); }
  SECTION("building is slow") { gpu.stall_building(); }
  Engine engine = gpu.engine();
  job.render(engine);
  CHECK(!job.report.opencl_opened);
  for (int render = 0; render < 3; ++render) {
    job.render(engine);
    CHECK(job.report.opencl_opened);
    CHECK(!job.ran_on_gpu());
  }

  gpu.resume();
  REQUIRE(job.play_until_on_gpu(engine));
  CHECK(gpu.counts().builds_ahead > 0);
  CHECK(gpu.counts().builds_on_use == 0);
}

TEST_CASE("a batch that says how long it is starts the GPU at once, or never", "[auto-device]") {
  BlurJob job;
  const SimulatedGpu gpu{{.startup_seconds = 10 * job.cpu_seconds(), .render_seconds = job.cpu_seconds()}};
  Engine brief = gpu.engine();
  for (int left = 5; left > 0; --left) job.render(brief, left);
  CHECK(!job.report.opencl_opened);

  Engine lengthy = gpu.engine();
  job.render(lengthy, 50);
  CHECK(job.report.opencl_opened);
  CHECK(!job.ran_on_gpu());
}

TEST_CASE("a job that would gain from a built kernel builds it when it comes a second time", "[auto-device]") {
  BlurJob job;
  // Opening alone is quicker than the CPU. Opening and building are not.
  const SimulatedGpu gpu{{.startup_seconds = 0.75 * job.cpu_seconds()}};
  Engine first = gpu.engine();
  job.render(first);
  CHECK(!job.report.opencl_opened);

  Engine second = gpu.engine();
  job.render(second);
  CHECK(job.report.opencl_opened);
  CHECK(!job.ran_on_gpu());
  REQUIRE(job.play_until_on_gpu(second));

  Engine third = gpu.engine();
  job.render(third);
  CHECK(job.ran_on_gpu());
}

TEST_CASE("the kernels of every kind of stage are built ahead", "[auto-device]") {
  const SimulatedGpu gpu{{.startup_seconds = 1e-3}};
  Engine engine = gpu.engine();
  const BlurJob job;
  const Node result = job.blur.then("window").then("multiply", {{"aux", job.source}});
  Report report;
  CHECK(difference(engine.render(result, {.report = &report}), cpu().render(result)) <= 1e-4);
  CHECK(report.kernel_launches > 3);
  CHECK(gpu.counts().builds_ahead > 3);
  CHECK(gpu.counts().builds_on_use == 0);
}

TEST_CASE("a render that waits for the GPU can be cancelled", "[auto-device]") {
  SimulatedGpu gpu;
  gpu.stall_opening();
  Engine engine = gpu.engine();
  BlurJob job;
  int calls = 0;
  CHECK_THROWS_AS(engine.render(job.blur, {.progress = [&](double) { return ++calls < 4; }}), Cancelled);
  gpu.resume();
  job.render(engine);
  CHECK(job.ran_on_gpu());
}

TEST_CASE("a kernel that does not build ahead sends the job to the CPU, with the reason", "[auto-device]") {
  SimulatedGpu gpu{{.startup_seconds = 1e-3}};
  gpu.fail(GpuOperation::build, 0, SimulatedGpu::for_ever);
  Engine engine = gpu.engine();
  BlurJob job;
  job.render(engine);
  CHECK(!job.ran_on_gpu());
  REQUIRE(job.report.warnings.size() == 1);
  CHECK_THAT(job.report.warnings.front(), Mentions("simulated GPU failed"));
}

TEST_CASE("video leaves a GPU that is slower than was predicted, and keeps its plan", "[auto-device]") {
  BlurJob job;
  const SimulatedGpu gpu{{.render_seconds = 1e-3, .launch_seconds = 2 * job.cpu_seconds()}};
  Engine engine = gpu.engine();
  std::vector<bool> on_gpu;
  for (int frame = 0; frame < 5; ++frame) {
    job.source.rebind(job.noise);
    job.render(engine);
    on_gpu.push_back(job.ran_on_gpu());
  }
  CHECK(on_gpu == std::vector{true, true, false, false, false});
  CHECK(job.report.plan_reused);
}

TEST_CASE("an engine measures again a GPU that was busy the first time", "[auto-device]") {
  BlurJob job;
  SimulatedGpu gpu{{.speed = 0.1, .render_seconds = job.cpu_seconds()}};
  Engine engine = gpu.engine();
  job.render(engine);
  gpu.set_speed(1000);
  job.render(engine);
  CHECK(!job.ran_on_gpu());

  gpu.advance_clock(std::chrono::minutes{2});
  job.render(engine);
  CHECK(job.ran_on_gpu());
  CHECK(gpu.counts().measurements == 2);
}

TEST_CASE("auto looks for a missing GPU once, and says nothing", "[auto-device]") {
  const SimulatedGpu gpu{{.is_present = false}};
  Engine engine = gpu.engine();
  BlurJob job;
  for (int render = 0; render < 2; ++render) {
    job.render(engine);
    CHECK(!job.ran_on_gpu());
    CHECK(job.report.warnings.empty());
  }
  CHECK(gpu.counts().openings == 1);
}

TEST_CASE("auto cuts a job to fit a small GPU", "[auto-device]") {
  // The image alone has 49152 bytes.
  const SimulatedGpu gpu{{.memory = 80'000, .max_allocation = 16'000}};
  Engine engine = gpu.engine();
  BlurJob job;
  job.render(engine);
  CHECK(job.ran_on_gpu());
  CHECK(gpu.counts().failures == 0);
  CHECK(gpu.counts().measurements == 0);
}

TEST_CASE("auto survives a GPU that is lost in the middle of a render, and stops using it", "[auto-device]") {
  const auto operation =
      GENERATE(GpuOperation::allocate, GpuOperation::upload, GpuOperation::launch, GpuOperation::download);
  const std::uint64_t cache = GENERATE(0, 1 << 20);
  CAPTURE(operation, cache);
  SimulatedGpu gpu;
  Engine engine = gpu.engine({.tile = 32, .cache = cache});
  BlurJob job;
  gpu.lose_at(operation, 2);
  job.render(engine);
  CHECK(!job.ran_on_gpu());
  REQUIRE(job.report.warnings.size() == 1);
  CHECK_THAT(job.report.warnings.front(), Mentions("finished on the CPU") && Mentions("is gone"));

  const int operations = gpu.counts().operations;
  job.render(engine);
  CHECK(!job.ran_on_gpu());
  CHECK(job.report.warnings.empty());

  job.blur.set({"device", "opencl"});
  job.render(engine);
  REQUIRE(job.report.warnings.size() == 1);
  CHECK_THAT(job.report.warnings.front(), Mentions("pinned") && Mentions("lost"));

  CHECK_THROWS_WITH(engine.render_on_device(job.blur), Mentions("lost"));
  CHECK(gpu.counts().operations == operations);
}

TEST_CASE("a kept plan does not go back to a GPU that another render lost", "[auto-device]") {
  SimulatedGpu gpu;
  Engine engine = gpu.engine();
  BlurJob video, other;
  for (int frame = 0; frame < 2; ++frame) {
    video.source.rebind(video.noise);
    video.render(engine);
  }
  REQUIRE(video.report.plan_reused);
  REQUIRE(video.ran_on_gpu());

  gpu.lose_at(GpuOperation::launch, 0);
  other.render(engine);
  const int operations = gpu.counts().operations;
  video.source.rebind(video.noise);
  video.render(engine);
  CHECK(!video.ran_on_gpu());
  CHECK(gpu.counts().operations == operations);
}

TEST_CASE("auto goes back to a GPU that failed but was not lost", "[auto-device]") {
  SimulatedGpu gpu;
  Engine engine = gpu.engine();
  BlurJob job;
  gpu.fail(GpuOperation::allocate, 0, SimulatedGpu::for_ever);
  job.render(engine);
  CHECK(!job.ran_on_gpu());
  gpu.stop_failing();
  job.render(engine);
  CHECK(job.ran_on_gpu());
}

TEST_CASE("an engine that was told to use OpenCL reports a lost GPU on every render", "[auto-device]") {
  SimulatedGpu gpu;
  Engine engine = gpu.engine({.device = "opencl"});
  const BlurJob job;
  gpu.lose_at(GpuOperation::launch, 0);
  CHECK_THROWS_WITH(engine.render(job.blur), Mentions("gaussian-blur") && Mentions("is gone"));
  CHECK_THROWS_WITH(engine.render(job.blur), Mentions("lost earlier"));
}

}  // namespace kiln::test
