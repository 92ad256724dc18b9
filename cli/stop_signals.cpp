#include "cli/stop_signals.hpp"

#include <semaphore.h>

#include <atomic>
#include <chrono>
#include <csignal>

namespace kiln::cli {
namespace {

using Instant = std::chrono::steady_clock::time_point;

// Atomics and semaphores are among the few things that a signal's handler may touch.
std::atomic<Instant> first_signal_at;
sem_t signalled;

void on_stop_signal(int signal) {
  // `timeout` sends one signal twice, to the process and to its group.
  constexpr std::chrono::milliseconds echo{100};
  const Instant now = std::chrono::steady_clock::now();
  if (Instant first{}; first_signal_at.compare_exchange_strong(first, now)) {
    sem_post(&signalled);
  } else if (now - first > echo) {
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  }
}

void handle_stop_signals(void (*handler)(int)) {
  std::signal(SIGINT, handler);
  std::signal(SIGTERM, handler);
  // Under nohup a hang-up stays ignored.
  if (std::signal(SIGHUP, handler) == SIG_IGN) std::signal(SIGHUP, SIG_IGN);
}

}  // namespace

StopSignals::StopSignals() {
  sem_init(&signalled, 0, 0);
  handle_stop_signals(on_stop_signal);
}

StopSignals::~StopSignals() { handle_stop_signals(SIG_DFL); }

bool StopSignals::stop_asked() { return first_signal_at.load() != Instant{}; }

void StopSignals::await_stop() {
  while (!stop_asked()) sem_wait(&signalled);
}

}  // namespace kiln::cli
