#pragma once

#include "graph/plan/cost.hpp"

#include <vector>

namespace kiln {

/// The placements of one job that are compared, with their predicted costs.
struct Alternatives {
  /// Hashes that are equal for jobs of the same kernels, and for those of the same size too.
  std::uint64_t kernels = 0, job = 0;
  /// On the CPU, on the device and, if there is a third, split between them.
  std::vector<Cost> costs;
  /// The part of a start-up that opens the driver. Every process pays it, whereas a kernel is built only once.
  double opening_seconds = 0;
};

/// Which alternative a render takes, and what that means for the device's start-up.
struct Choice {
  /// The one that finishes this render soonest. If its start-up is not done, the render waits for that.
  std::size_t taken = 0;
  /// The one that would be soonest once the device has started.
  std::size_t fastest = 0;
  /// The time by which `fastest` would have beaten `taken`.
  double forgone_seconds = 0;
  /// Whether to start the device for `fastest` while this render runs, for the sake of later ones.
  bool starts_ahead = false;
  /// Whether the job would have gained from its kernels, had they been built, and is the first that would.
  bool wants_kernels = false;
};

/// How long a render takes under each alternative, start-up aside. A timing of earlier runs counts before a prediction.
std::vector<double> expected_seconds(const Alternatives& alternatives, const Workload& workload);

/// It is quick, so a plan that is used for many frames can check before each that its choice still stands.
Choice choose(const Alternatives& alternatives, const Workload& workload);

}  // namespace kiln
