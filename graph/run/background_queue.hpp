#pragma once

#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace kiln {

/// Runs tasks in order on a thread that exists only while there are any. It may be used from many threads.
///
/// The destructor drops the tasks that have not begun, and waits for the one that has.
class BackgroundQueue {
public:
  /// A task should end early once a stop is requested. It must not throw.
  using Task = std::function<void(const std::stop_token& stop)>;

  /// What the queue is doing.
  struct Status {
    bool is_busy = false;
    /// How long the current task has been running.
    double task_seconds = 0;
    std::uint64_t finished_tasks = 0;
  };

  void push(Task task);
  /// Returns once there are no tasks. Throws Cancelled if the calling render is cancelled meanwhile.
  void wait();
  Status status();

private:
  void work(const std::stop_token& stop);

  std::mutex mutex_;
  std::condition_variable emptied_;
  /// The first is the one that is running.
  std::deque<Task> tasks_;
  std::chrono::steady_clock::time_point task_start_;
  std::uint64_t finished_tasks_ = 0;
  /// It is last, so that it is joined before the other members are destroyed.
  std::jthread thread_;
};

}  // namespace kiln
