#include "bench/bench.hpp"

#include <fmt/format.h>

#include <cmath>

namespace kiln::bench {
namespace {

/// The weights of peers/convolve3d.py. None is zero and they are no outer product, so every one of them is work.
std::vector<double> dense_weights(int side) {
  std::vector<double> weights(static_cast<std::size_t>(side) * side * side);
  for (std::size_t i = 0; i < weights.size(); ++i) weights[i] = (2 + std::sin(i * i)) / (2.0 * weights.size());
  return weights;
}

void time_convolutions(Bench& bench) {
  for (const int side : {3, 5, 7}) {
    bench.time({fmt::format("convolve3d {}^3", side), bench.volume(), voxels,
                [&](const Graph&, const std::optional<Node>& in) {
                  return in->then("convolve3d", {{"size", std::to_string(side)}, {"weights", dense_weights(side)}});
                }});
  }
}

const RegisterSuite convolutions{time_convolutions};

}  // namespace
}  // namespace kiln::bench
