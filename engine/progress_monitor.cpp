#include "engine/progress_monitor.hpp"

#include <kiln/engine/error.hpp>

#include <utility>

namespace kiln {
namespace {

thread_local ProgressMonitor* current_monitor = nullptr;

}  // namespace

void ProgressMonitor::begin_pass() {
  const std::scoped_lock lock{mutex_};
  done_ = 0;
}

void ProgressMonitor::report(double done) {
  if (!progress_) return;
  const std::scoped_lock lock{mutex_};
  done_ = done;
  ask();
}

void ProgressMonitor::poll() {
  if (!progress_) return;
  if (is_stopped_.load(std::memory_order_relaxed)) throw Cancelled{};
  if (Clock::now() < next_poll_.load(std::memory_order_relaxed)) return;
  // If another thread is asking already, this one learns the answer at its next poll.
  if (const std::unique_lock lock{mutex_, std::try_to_lock}; lock) ask();
}

void ProgressMonitor::ask() {
  if (cause_) throw Cancelled{};
  try {
    const Scope unpolled{nullptr};  // the callback may use the library itself
    if (!progress_(done_)) throw Cancelled{};
  } catch (...) {
    // The callback's exception is kept here and rethrown later. If it passed through an op, it would be reworded as
    // that op's error.
    cause_ = std::current_exception();
    is_stopped_ = true;
    throw Cancelled{};
  }
  next_poll_.store(Clock::now() + polling_interval, std::memory_order_relaxed);
}

void ProgressMonitor::rethrow_stop() {
  const std::scoped_lock lock{mutex_};
  if (cause_) std::rethrow_exception(cause_);
}

ProgressMonitor::Scope::Scope(ProgressMonitor* monitor) : outer_(std::exchange(current_monitor, monitor)) {}

ProgressMonitor::Scope::~Scope() { current_monitor = outer_; }

ProgressMonitor* ProgressMonitor::current() { return current_monitor; }

void throw_if_cancelled() {
  if (current_monitor != nullptr) current_monitor->poll();
}

}  // namespace kiln
