#include "engine/opencl/injected_failure.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/testing.hpp"

#include <malloc.h>

namespace kiln::test {
namespace {

constexpr int for_ever = 1'000'000;

/// Exact on both devices. It is pinned, since `auto` would not choose a driver that runs on the CPU.
Node pinned_noise() {
  return Graph{}
      .source(random_image({0, 0, 0, 40, 30, 6}, scalar_data))
      .then("noise-hurl", {{"device", "opencl"}, {"id", "noise"}});
}

}  // namespace

TEST_CASE("a device that fails once is tried again, and one that keeps failing is replaced", "[recovery]") {
  const auto operation =
      GENERATE(DeviceOperation::allocate, DeviceOperation::build, DeviceOperation::launch, DeviceOperation::transfer);
  const int failures = GENERATE(1, for_ever);
  CAPTURE(operation, failures);
  const Node node = pinned_noise();
  const TemporaryFolder folder;
  Report report;
  {
    // Late enough that the writer has had some bands, and part of a slice.
    const InjectedFailure failure{operation, operation == DeviceOperation::build ? 0 : 7, failures};
    Engine{{.threads = 1, .tile = 8}}.save(node, folder / "out.npy", {}, {.report = &report});
  }
  CHECK(difference(cpu().render(Graph{}.load(folder / "out.npy")), cpu().render(node)) == 0);
  CHECK(report.warnings.size() == (failures == 1 ? 0 : 1));
  CHECK(report.fallbacks.size() == report.warnings.size());
  CHECK((report.nodes.at(1).device == "cpu") == (failures != 1));
}

TEST_CASE("after a failure a scan goes on from the row that it had reached", "[recovery]") {
  const Node node =
      Graph{}.source(random_image({0, 0, 0, 64, 64, 5}, scalar_data)).then("noise-hurl", {{"device", "opencl"}});
  const InjectedFailure failure{DeviceOperation::launch, 9, for_ever};
  std::int64_t rows = 0;
  Engine{{.threads = 1, .device_memory = 20'000}}.scan(node, [&](const ConstPixels& band) {
    CHECK(band.region.z * 64 + band.region.y == rows);
    rows += band.region.height * band.region.depth;
  });
  CHECK(rows == 64 * 5);
}

TEST_CASE("a device that was asked for is not replaced, and its failure leaves no file", "[recovery]") {
  const TemporaryFolder folder;
  const InjectedFailure failure{DeviceOperation::launch, 0, for_ever};
  CHECK_THROWS_WITH(Engine({.device = "opencl"}).save(pinned_noise(), folder / "out.npy"),
                    Mentions("noise") && Mentions("injected"));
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
