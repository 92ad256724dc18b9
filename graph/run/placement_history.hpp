#pragma once

#include "graph/plan/stages.hpp"
#include "graph/run/hardware.hpp"

#include <mutex>
#include <set>

namespace kiln {

/// What an engine's earlier renders tell the planner about start-up: which kernels are built already, and how much time
/// was lost by not starting the device. It may be used from many threads.
class PlacementHistory {
public:
  explicit PlacementHistory(Hardware& hardware) : hardware_(hardware) {}

  /// See `Machine::forgone_seconds`.
  double forgone_seconds();
  void add_forgone(double seconds);
  /// Starts the sum again from zero, when start-up has been paid.
  void clear_forgone();

  /// Whether the kernels of a `Computation::signature` were built, by this engine or by an earlier process.
  bool is_built(std::uint64_t signature);
  /// Records that the stages which are on the device have run, so that their kernels are built.
  void note_built_kernels(const Stages& stages);

private:
  Hardware& hardware_;
  std::mutex mutex_;
  double forgone_seconds_ = 0;
  std::set<std::uint64_t> built_;
};

}  // namespace kiln
