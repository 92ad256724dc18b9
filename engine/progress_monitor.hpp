#pragma once

#include <kiln/engine/cancellation.hpp>

#include <atomic>
#include <chrono>
#include <cstdint>
#include <exception>
#include <functional>
#include <mutex>

namespace kiln {

/// Reports a render's progress to the caller's callback, and passes a request to stop on to every thread of the render.
class ProgressMonitor {
public:
  /// The callback may be empty, and must outlive the monitor.
  explicit ProgressMonitor(const std::function<bool(double)>& progress) : progress_(progress) {}

  /// Whether there is a callback.
  bool is_watched() const { return static_cast<bool>(progress_); }

  /// Starts a pass, of which nothing is done yet.
  void begin_pass();
  /// Tells the callback the fraction that is done, and throws Cancelled if the render is to stop.
  void report(double done);
  /// Like `report` with the last fraction, but it calls the callback only once in each `polling_interval`.
  void poll();

  /// Throws what the callback threw, or Cancelled if it returned false. Otherwise it does nothing.
  void rethrow_stop();

  /// While a Scope lives, `throw_if_cancelled` on this thread polls its monitor, which may be null.
  class Scope {
  public:
    explicit Scope(ProgressMonitor* monitor);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

  private:
    ProgressMonitor* outer_;
  };
  static ProgressMonitor* current();

private:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds polling_interval{50};

  void ask();

  const std::function<bool(double)>& progress_;
  std::atomic<Clock::time_point> next_poll_ = Clock::now() + polling_interval;
  std::atomic<bool> is_stopped_ = false;

  std::mutex mutex_;
  double done_ = 0;
  std::exception_ptr cause_;
};

}  // namespace kiln
