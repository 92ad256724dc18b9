#pragma once

#include "engine/progress_monitor.hpp"
#include "graph/plan/plan.hpp"

namespace kiln {

/// The interface through which `dispatch` has a schedule's tasks carried out. It is called from many threads.
class TaskRunner {
public:
  /// Makes the task's tile.
  virtual void run(const Task& task) = 0;
  /// Frees a tile that no later task reads.
  virtual void drop(const StoredTile& tile) = 0;

protected:
  ~TaskRunner() = default;
};

/// Runs a plan's tasks on the threads of the engine that is running, each as soon as those it waits for are done.
///
/// Tasks are admitted in the schedule's order, and only while their memory fits the plan's memory limit. So decoding,
/// transfers, kernels and encoding overlap, and yet the earliest task can always run.
///
/// The first exception from a task stops the run, and is thrown again here. If the monitor says to stop, it throws
/// Cancelled.
void dispatch(const Plan& plan, TaskRunner& runner, ProgressMonitor& monitor);

}  // namespace kiln
