// Work that never fits in one piece: pixels that cross the bus, and an image far larger than its budget.

#include "bench/bench.hpp"

#include <fmt/format.h>
#include <unistd.h>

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

const RegisterSuite across_the_bus{time_across_the_bus}, huge_image{time_huge_image};

}  // namespace
}  // namespace kiln::bench
