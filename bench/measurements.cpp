// The table of the blobs' sizes, places and intensities. The peers are in peers/measurements.py.

#include "bench/bench.hpp"
#include "bench/blobs.hpp"

#include <kiln/engine/error.hpp>

#include <numeric>
#include <span>

namespace kiln::bench {
namespace {

/// Throws unless the table accounts for every voxel of the mask and all its intensity. The blobs' samples are
/// multiples of a power of two, so their sum is exact in any order.
void check_totals(const ValueTable& table, const Image& scan) {
  double voxels = 0, sum = 0;
  for (const float sample : std::span{reinterpret_cast<const float*>(scan.pixels().data),
                                      static_cast<std::size_t>(scan.info().bounds.pixels())}) {
    voxels += sample > blobs_threshold ? 1 : 0;
    sum += sample > blobs_threshold ? sample : 0;
  }
  const auto total = [&](const char* name) { return std::reduce(table[name].begin(), table[name].end()); };
  if (total("voxels") != voxels || total("sum") != sum) throw Error("the table of the blobs is wrong");
}

void time_measurements(Bench& bench) {
  const std::string work = "measuring: measure";
  if (!bench.was_asked_for("measuring") || !bench.wants(work)) return;
  Engine engine{{.device = bench.device()}};
  const Graph graph;
  const auto resident = [&](const Node& node) {
    const RenderOptions as_it_is{.format = engine.describe(node).format};
    return bench.on_cpu() ? graph.source(engine.render(node, as_it_is))
                          : graph.source(engine.render_on_device(node, as_it_is));
  };
  const Image scan = blobs();
  const Node labels = resident(graph.source(blobs_mask()).then("label"));
  const Node measured = labels.then("measure", {{"aux", resident(graph.source(scan))}});
  check_totals(engine.values(measured), scan);
  const auto pixels = static_cast<double>(blobs_bounds.pixels());
  bench.time_peer(work, "kiln", [&] { engine.values(measured); }, {pixels, pixels * 2 * sizeof(float), 0});
}

const RegisterSuite measurements{time_measurements};

}  // namespace
}  // namespace kiln::bench
