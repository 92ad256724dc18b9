#pragma once

#include "graph/plan/place.hpp"
#include "graph/run/hardware.hpp"

#include <mutex>
#include <set>
#include <unordered_map>

namespace kiln {

/// What an engine's earlier renders tell the planner: which kernels are built already, how much time was lost by not
/// starting the device, and how long each job has really taken. It may be used from many threads.
class PlacementHistory {
public:
  explicit PlacementHistory(Hardware& hardware) : hardware_(hardware) {}

  /// See `Workload::forgone_seconds`.
  double forgone_seconds();
  /// Records what a finished render lost by not starting the device.
  void note_forgone(const Placement& placement);
  /// See `Workload::were_wanted`.
  bool were_wanted(std::uint64_t kernels);
  /// Starts the sum again from zero, when a start-up has begun.
  void clear_forgone();

  /// Whether the kernels of a `Computation::signature` were built, by this engine or by an earlier process.
  bool is_built(std::uint64_t signature);
  /// Records that kernels are built, for this engine and for later processes.
  void note_built(const std::set<std::uint64_t>& signatures);
  /// Records that their build failed. The engine then no longer waits for it, and a render that needs them finds out
  /// why.
  void note_failed_build(const std::set<std::uint64_t>& signatures);

  Timings timings_of(std::uint64_t job);
  /// Records the time of a render that had the machine to itself.
  void note_time(const Placement& placement, double seconds);

private:
  Hardware& hardware_;
  std::mutex mutex_;
  double forgone_seconds_ = 0;
  std::set<std::uint64_t> built_;
  std::unordered_map<std::uint64_t, Timings> timings_;
};

}  // namespace kiln
