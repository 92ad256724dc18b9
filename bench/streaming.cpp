// Work that never fits in one piece: pixels that cross the bus, and an image far larger than its budget.

#include "bench/bench.hpp"
#include "engine/opencl/device.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <future>

namespace kiln::bench {
namespace {

void time_across_the_bus(Bench& bench) {
  const std::string name = "host to host, invert";
  if (bench.on_cpu() || !bench.wants(name)) return;
  const Node node = Graph{}.source(bench.noise(bench.picture(), straight)).then("invert-linear");
  Engine engine{{.device = "opencl"}};
  bench.time_peer(name, "kiln", [&] { engine.render(node); });

  // What the host's memory allows: the pixels must be copied into a pinned buffer, and out of another.
  const Node copy = Graph{}.source(bench.noise(bench.picture(), straight)).then("crop");
  Engine host{{.device = "cpu"}};
  bench.time_peer(name, "two host copies", [&] {
    host.render(copy);
    host.render(copy);
  });
}

void time_from_pinned_memory(Bench& bench) {
  const std::string name = "host to host, invert, pinned";
  if (bench.on_cpu() || !bench.wants(name)) return;
  const Image& noise = bench.noise(bench.picture(), straight);
  {
    Engine engine{{.device = "opencl"}};
    Image in = engine.allocate(noise.info()), out = engine.allocate(noise.info());
    engine.render_into(Graph{}.source(noise), in.pixels());
    const Node node = Graph{}.source(in).then("invert-linear");
    bench.time_peer(name, "kiln", [&] { engine.render_into(node, out.pixels()); });
  }

  // The whole image goes up as one transfer, while another comes down.
  const std::unique_ptr<Device> device = open_opencl_device(std::nullopt);
  const Tile up = device->allocate(bench.picture(), straight), down = device->allocate(bench.picture(), straight);
  const std::shared_ptr<void> from = device->allocate_pinned(up.bytes()), to = device->allocate_pinned(up.bytes());
  const auto pixels_in = [&](const std::shared_ptr<void>& memory) {
    return Pixels::packed(static_cast<std::byte*>(memory.get()), bench.picture(), straight);
  };
  device->upload(pixels_in(from), down);
  bench.time_peer(name, "the bus", [&] {
    std::future<void> upload = std::async(std::launch::async, [&] { device->upload(pixels_in(from), up); });
    device->download(down, pixels_in(to));
    upload.get();
  });
}

/// Run it with only=huge, and under /usr/bin/time for its memory.
void time_huge_image(Bench& bench) {
  if (!bench.on_cpu() || !bench.was_asked_for("huge")) return;
  const std::filesystem::path file =
      std::filesystem::temp_directory_path() / fmt::format("kiln-bench-{}.tif", getpid());
  Engine engine{{.device = "cpu", .memory = 256 << 20}};
  for (const std::int64_t side : {4000, 40000}) {
    const Node node = Graph{}
                          .add("checkerboard", {{"format", "RGB float"}})
                          .then("crop", {{"width", side}, {"height", side}})
                          .then("gaussian-blur", {{"std-dev", 4}});
    bench.time_peer(fmt::format("huge: {0}x{0} to TIFF", side), "kiln", [&] {
      remove(file);
      engine.save(node, file);
    });
    bench.time_peer(fmt::format("huge: 64x64 of {0}x{0}", side), "kiln", [&] {
      engine.render(node, {.region = {side - 100, side - 100, 0, 64, 64, 1}});
    });
  }
  remove(file);
}

const RegisterSuite across_the_bus{time_across_the_bus}, from_pinned_memory{time_from_pinned_memory},
    huge_image{time_huge_image};

}  // namespace
}  // namespace kiln::bench
