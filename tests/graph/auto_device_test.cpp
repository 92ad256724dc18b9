// What `auto` does with a fast, a slow, a small and a lost GPU, from an Engine's call to its pixels.

#include "tests/graph/simulated_gpu.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

namespace kiln::test {
namespace {

/// A blur of noise, which no pin sends to either device, and what the engine reported of its last render.
struct BlurJob {
  /// Renders the blur, and checks its pixels against the CPU's.
  void render(Engine& engine) { CHECK(difference(engine.render(blur, {.report = &report}), expected) <= 1e-5); }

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

TEST_CASE("auto starts a GPU once enough short jobs would have paid for it", "[auto-device]") {
  BlurJob job;
  const double cpu_seconds = SimulatedGpu{}.engine({.device = "cpu"}).explain(job.blur).seconds;
  // Opening and building together take as long as five jobs on the CPU.
  const SimulatedGpu gpu{{.startup_seconds = 2.5 * cpu_seconds}};
  Engine engine = gpu.engine();
  for (int render = 0; render < 3; ++render) job.render(engine);
  CHECK(gpu.counts().openings == 0);
  for (int render = 0; render < 4; ++render) job.render(engine);
  CHECK(job.ran_on_gpu());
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
