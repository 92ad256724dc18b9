#include "graph/run/dispatcher.hpp"

#include "engine/threads.hpp"

#include <atomic>
#include <exception>
#include <mutex>
#include <queue>

namespace kiln {
namespace {

/// The state of one `dispatch`: which tasks are admitted, waiting and done, and how much memory they have reserved.
class Dispatcher {
public:
  Dispatcher(const Plan& plan, TaskRunner& runner, ProgressMonitor& monitor)
      : tasks_(plan.schedule.tasks),
        memory_limit_(plan.memory_limit),
        window_(bands_ahead * plan.stages.size() + plan.threads),
        runner_(runner),
        monitor_(monitor),
        memory_(plan.schedule),
        waited_(tasks_.size()),
        done_(tasks_.size()),
        startable_(plan.stages.size()) {}

  void run() {
    monitor_.begin_pass();
    std::vector<std::size_t> ready;
    admit(ready);
    parallel_tasks(ready, [this](std::size_t stage) { return attempt(stage); });
    if (failure_) std::rethrow_exception(failure_);
  }

private:
  /// How many bands of each stage may be under way at once.
  static constexpr std::size_t bands_ahead = 2;

  /// Runs a task of a stage unless another has failed, and returns the stage of each task that became ready.
  std::vector<std::size_t> attempt(std::size_t stage) {
    if (has_failed_.load(std::memory_order_relaxed)) return {};
    try {
      const std::size_t index = take_earliest(stage);
      runner_.run(tasks_[index]);
      const std::scoped_lock lock{mutex_};
      return failure_ ? std::vector<std::size_t>{} : finish(index);
    } catch (...) {
      const std::scoped_lock lock{mutex_};
      if (!failure_) failure_ = std::current_exception();
      has_failed_ = true;
      return {};
    }
  }

  /// Threads take up work in no fixed order, but a file is decoded most cheaply from top to bottom.
  std::size_t take_earliest(std::size_t stage) {
    const std::scoped_lock lock{mutex_};
    const std::size_t index = startable_[stage].top();
    startable_[stage].pop();
    return index;
  }

  void make_ready(std::size_t index, std::vector<std::size_t>& ready) {
    startable_[tasks_[index].stage].push(index);
    ready.push_back(tasks_[index].stage);
  }

  std::vector<std::size_t> finish(std::size_t index) {
    const Task& task = tasks_[index];
    memory_.release(task, [&](const StoredTile& tile) { runner_.drop(tile); });
    done_[index] = true;
    while (oldest_ < admitted_ && done_[oldest_]) ++oldest_;
    monitor_.report(static_cast<double>(++finished_) / static_cast<double>(tasks_.size()));

    std::vector<std::size_t> ready;
    for (const std::size_t dependent : task.dependents) {
      if (++waited_[dependent] == tasks_[dependent].dependency_count && dependent < admitted_)
        make_ready(dependent, ready);
    }
    admit(ready);
    return ready;
  }

  /// Admits tasks in order for as long as they fit, and makes those ready that can start. The oldest unfinished
  /// task is always admitted.
  void admit(std::vector<std::size_t>& ready) {
    for (; admitted_ < tasks_.size(); ++admitted_) {
      const Task& task = tasks_[admitted_];
      const bool fits = admitted_ - oldest_ < window_ &&
                        (memory_.reserved() + task.output_bytes + task.temporary_bytes).within(memory_limit_);
      if (!fits && admitted_ > oldest_) return;
      memory_.reserve(task);
      if (waited_[admitted_] == task.dependency_count) make_ready(admitted_, ready);
    }
  }

  const std::vector<Task>& tasks_;
  MemoryUse memory_limit_;
  /// How far admission may run ahead of the oldest unfinished task: a few bands of each stage, and a task for each
  /// thread.
  std::size_t window_;
  TaskRunner& runner_;
  ProgressMonitor& monitor_;
  /// Lets a task see, without taking the lock, that it need not begin.
  std::atomic<bool> has_failed_ = false;

  std::mutex mutex_;
  MemoryTracker memory_;
  /// For each task, how many of the tasks that it waits for are done.
  std::vector<std::size_t> waited_;
  std::vector<bool> done_;
  /// For each stage, the tasks that are ready and have not started.
  std::vector<std::priority_queue<std::size_t, std::vector<std::size_t>, std::greater<>>> startable_;
  /// Every task before `oldest_` is done, and none from `admitted_` on has started.
  std::size_t oldest_ = 0, admitted_ = 0, finished_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

void dispatch(const Plan& plan, TaskRunner& runner, ProgressMonitor& monitor) {
  Dispatcher{plan, runner, monitor}.run();
}

}  // namespace kiln
