#include "graph/run/background_queue.hpp"

#include <pthread.h>
#include <unistd.h>
#include <kiln/engine/cancellation.hpp>

#include <atomic>

namespace kiln {
namespace {

/// The threads of all queues.
std::atomic<int> background_threads = 0;

/// Holds up the end of the process until no queue has a thread. An engine may be static, or may never be destroyed. Its
/// thread would then still be inside a driver while `exit` dismantles that driver.
struct ExitGuard {
  ~ExitGuard() {
    for (int count = background_threads; count > 0; count = background_threads) background_threads.wait(count);
  }
};

/// `exit` destroys the `thread_local` variables of its thread before anything else, so the main thread gets the guard.
bool install_exit_guard() noexcept {
  // A forked child inherits the count, but not the threads.
  pthread_atfork(nullptr, nullptr, [] { background_threads = 0; });
  if (gettid() != getpid()) return false;
  thread_local const ExitGuard guard;
  return true;
}

[[maybe_unused]] const bool has_exit_guard = install_exit_guard();

}  // namespace

void BackgroundQueue::push(Task task) {
  std::unique_lock lock{mutex_};
  tasks_.push_back(std::move(task));
  if (tasks_.size() > 1) return;
  task_start_ = std::chrono::steady_clock::now();
  ++background_threads;
  try {
    // The last thread has ended, or is about to without taking the lock again.
    thread_ = std::jthread{[this](const std::stop_token& stop) { work(stop); }};
  } catch (const std::system_error&) {
    lock.unlock();
    work({});  // The process may have no more threads, so the caller does the work.
  }
}

void BackgroundQueue::wait() {
  constexpr std::chrono::milliseconds polling_interval{20};
  for (;; throw_if_cancelled()) {
    std::unique_lock lock{mutex_};
    if (emptied_.wait_for(lock, polling_interval, [&] { return tasks_.empty(); })) return;
  }
}

BackgroundQueue::Status BackgroundQueue::status() {
  const std::scoped_lock lock{mutex_};
  if (tasks_.empty()) return {.finished_tasks = finished_tasks_};
  return {true, std::chrono::duration<double>(std::chrono::steady_clock::now() - task_start_).count(), finished_tasks_};
}

void BackgroundQueue::work(const std::stop_token& stop) {
  std::unique_lock lock{mutex_};
  while (!tasks_.empty() && !stop.stop_requested()) {
    const Task& task = tasks_.front();
    lock.unlock();
    task(stop);
    lock.lock();
    tasks_.pop_front();
    ++finished_tasks_;
    task_start_ = std::chrono::steady_clock::now();
  }
  emptied_.notify_all();
  --background_threads;
  background_threads.notify_all();
}

}  // namespace kiln
