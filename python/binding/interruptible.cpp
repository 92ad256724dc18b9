#include "interruptible.hpp"

#include <pthread.h>
#include <pybind11/pybind11.h>
#include <unistd.h>

#include <atomic>
#include <chrono>
#include <future>
#include <thread>

namespace kiln::python {
namespace {

constexpr std::chrono::milliseconds waking_interval{20};

std::atomic<unsigned long> main_thread;
std::atomic<bool> is_exiting = false;
/// The calls that other threads than the main one have in the library.
std::atomic<int> background_calls = 0;

/// Does something without the GIL, and takes it back before it returns or throws.
void without_gil(const std::function<void()>& action) {
  PyThreadState* const state = PyEval_SaveThread();
  std::exception_ptr thrown;
  try {
    action();
  } catch (...) {
    thrown = std::current_exception();
  }
  try {
    PyEval_RestoreThread(state);
  } catch (...) {
    // Python is exiting, and ends this thread by unwinding its stack. That would release Python's objects without the
    // GIL, or abort in a destructor, so the thread sleeps until the process ends instead.
    for (;;) pause();
  }
  if (thrown) std::rethrow_exception(thrown);
}

void run_in_background(const std::function<void(const RenderOptions&)>& work, RenderOptions options) {
  options.progress = [](double /*done*/) { return !is_exiting; };
  ++background_calls;
  without_gil([&] {
    struct Leaving {
      ~Leaving() { --background_calls; }
    } const leaving;
    work(options);
  });
}

/// Only the main thread can run Python's signal handlers, so it hands the work over and waits.
void run_watching_signals(const std::function<void(const RenderOptions&)>& work, RenderOptions options) {
  std::atomic<bool> interrupted = false;
  options.progress = [&](double /*done*/) { return !interrupted; };
  std::future<void> finished = std::async(std::launch::async, [&] { work(options); });
  for (bool is_done = false; !is_done;) {
    without_gil([&] { is_done = finished.wait_for(waking_interval) == std::future_status::ready; });
    if (!is_done && !interrupted) interrupted = PyErr_CheckSignals() != 0;
  }
  if (interrupted) throw pybind11::error_already_set{};
  finished.get();
}

/// Runs after the last of Python's own code, and before the library's static objects are destroyed.
void stop_background_calls() {
  // A call that is waiting for a pipe never sees the request.
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{10};
  is_exiting = true;
  while (background_calls > 0 && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(waking_interval);
  }
}

/// The thread that forked is the child's only one.
void forget_other_threads() {
  main_thread = PyThread_get_thread_ident();
  background_calls = 0;
}

}  // namespace

void watch_interpreter() {
  main_thread = pybind11::module_::import("threading").attr("main_thread")().attr("ident").cast<unsigned long>();
  pthread_atfork(nullptr, nullptr, forget_other_threads);
  Py_AtExit(stop_background_calls);
}

void run_interruptibly(const std::function<void(const RenderOptions&)>& work, RenderOptions options) {
  (PyThread_get_thread_ident() == main_thread ? run_watching_signals : run_in_background)(work, std::move(options));
}

}  // namespace kiln::python
