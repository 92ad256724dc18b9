// A scan that is turned about its middle or stretched, and a mask that is halved. The peers are in peers/regridding.py.

#include "bench/bench.hpp"
#include "bench/blobs.hpp"

#include <fmt/format.h>

namespace kiln::bench {
namespace {

/// This is a turn of 16 degrees about x, and then one about z. It keeps the point (256, 256, 128) where it is.
constexpr const char* oblique_turn =
    "0.96 -0.2688 0.0784 69.0176  0.28 0.9216 -0.2688 -17.2032  0 0.28 0.96 -66.56  0 0 0 1";

void time_regridding(Bench& bench) {
  if (!bench.was_asked_for("measuring")) return;
  std::optional<Image> scan;
  const auto time = [&](const std::string& name, const std::function<Node(const Node&)>& ops) {
    if (!bench.wants(name)) return;
    if (!scan) scan = blobs();
    bench.time(chain_of(name, *scan, ops));
  };
  for (const char* sampler : {"nearest", "linear", "cubic"}) {
    time(fmt::format("measuring: resample, oblique, {}", sampler), [&](const Node& in) {
      return in.then("resample", {{"transform", oblique_turn}, {"sampler", sampler}});
    });
  }
  time("measuring: resample, along z, linear", [](const Node& in) {
    return in.then("resample", {{"transform", "1 0 0 0  0 1 0 0  0 0 2.5 0  0 0 0 1"}});
  });
}

void time_picked_levels(Bench& bench) {
  const std::string name = "measuring: downsample, mode";
  if (!bench.was_asked_for("measuring") || !bench.wants(name)) return;
  bench.time(chain_of(name, blobs_mask(), [](const Node& in) {
    return in.then("downsample", {{"filter", "mode"}, {"axes", "xyz"}});
  }));
}

const RegisterSuite regridding{time_regridding}, picked_levels{time_picked_levels};

}  // namespace
}  // namespace kiln::bench
