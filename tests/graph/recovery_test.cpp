#include "tests/graph/simulated_gpu.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <malloc.h>

namespace kiln::test {
namespace {

/// An op that gives exactly the same pixels on both devices. It is pinned, so its cost does not matter.
Node pinned_noise() {
  return Graph{}
      .source(random_image({0, 0, 0, 40, 30, 6}, scalar_data))
      .then("noise-hurl", {{"device", "opencl"}, {"id", "noise"}});
}

}  // namespace

TEST_CASE("a device that fails once is tried again, and one that keeps failing is replaced", "[recovery]") {
  const auto operation = GENERATE(GpuOperation::allocate, GpuOperation::build, GpuOperation::launch,
                                  GpuOperation::upload, GpuOperation::download);
  const int failures = GENERATE(1, SimulatedGpu::for_ever);
  CAPTURE(operation, failures);
  const Node node = pinned_noise();
  const TemporaryFolder folder;
  Report report;
  SimulatedGpu gpu;
  // The failure comes late enough that the writer has had some bands, and part of a slice.
  gpu.fail(operation, operation == GpuOperation::build ? 0 : 7, failures);
  gpu.engine({.tile = 8}).save(node, folder / "out.npy", {}, {.report = &report});
  CHECK(gpu.counts().failures == std::min(failures, 2));
  CHECK(difference(cpu().render(Graph{}.load(folder / "out.npy")), cpu().render(node)) == 0);
  CHECK(report.warnings.size() == (failures == 1 ? 0 : 1));
  CHECK(report.fallbacks.size() == report.warnings.size());
  CHECK((report.nodes.at(1).device == "cpu") == (failures != 1));
}

TEST_CASE("after a failure a scan goes on from the row that it had reached", "[recovery]") {
  const Node node =
      Graph{}.source(random_image({0, 0, 0, 64, 64, 24}, scalar_data)).then("noise-hurl", {{"device", "opencl"}});
  SimulatedGpu gpu;
  gpu.fail(GpuOperation::launch, 5, SimulatedGpu::for_ever);
  std::int64_t rows = 0, rows_before_failure = 0;
  gpu.engine({.device_memory = 100'000}).scan(node, [&](const ConstPixels& band) {
    CHECK(band.region.z * 64 + band.region.y == rows);
    rows += band.region.height * band.region.depth;
    if (gpu.counts().failures == 0) rows_before_failure = rows;
  });
  CHECK(rows == 64 * 24);
  CHECK(rows_before_failure > 0);
  CHECK(gpu.counts().failures == 2);
}

TEST_CASE("a device that was asked for is not replaced, and its failure leaves no file", "[recovery]") {
  const TemporaryFolder folder;
  SimulatedGpu gpu;
  gpu.fail(GpuOperation::launch, 0, SimulatedGpu::for_ever);
  CHECK_THROWS_WITH(gpu.engine({.device = "opencl"}).save(pinned_noise(), folder / "out.npy"),
                    Mentions("noise") && Mentions("simulated GPU failed"));
  CHECK(is_empty(folder.path()));
}

TEST_CASE("a thousand renders in one engine take no more memory than a hundred", "[recovery]") {
  const std::string device = GENERATE("cpu", "opencl");
  CAPTURE(device);
  Engine engine{{.device = device, .threads = 1, .cache = 100'000}};
  const Image image = random_image({0, 0, 0, 32, 32, 1}, grey);
  Report report;
  // No two graphs are the same, so whatever is remembered of one must be let go again.
  const auto heap_after = [&](int first, int last) {
    for (int i = first; i < last; ++i) {
      engine.render(Graph{}.source(image).then("exposure", {{"exposure", 1 + i / 1e3}}), {.report = &report});
    }
    const auto heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
  };
  const std::size_t early = heap_after(0, 100);
  const Report early_report = report;
  // That is 100 bytes a render. The buffers of a driver that runs on the CPU are in the heap too.
  CHECK(heap_after(100, 1100) <= early + 100'000);
  CHECK(report.peak_host_bytes <= early_report.peak_host_bytes);
  CHECK(report.peak_device_bytes <= early_report.peak_device_bytes);
}

}  // namespace kiln::test
