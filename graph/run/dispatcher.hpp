#pragma once

#include "engine/cancellation.hpp"
#include "graph/plan/plan.hpp"

namespace kiln {

/// What a schedule's tasks mean. Both functions are called from many threads.
class TaskRunner {
public:
  virtual void run(const Task& task) = 0;
  virtual void drop(const StoredTile& tile) = 0;

protected:
  ~TaskRunner() = default;
};

/// Runs a plan's tasks on the threads of the engine that is running, each as soon as those it waits for are done.
///
/// Tasks are admitted in the schedule's order, and only while their memory fits the plan's memory limit. So decoding,
/// transfers, kernels and encoding overlap, and yet the earliest task can always run.
///
/// The first exception stops it, and is thrown again here. So is Cancelled when the monitor says to stop.
void dispatch(const Plan& plan, TaskRunner& runner, ProgressMonitor& monitor);

}  // namespace kiln
