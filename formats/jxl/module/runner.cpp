// libjxl may abort if a loop is left unfinished, so this cannot use `parallel_for`, which stops when it is cancelled.

#include "formats/jxl/module/runner.hpp"

#include <kiln/engine/parallel.hpp>

#include <algorithm>
#include <atomic>
#include <latch>
#include <memory>
#include <new>

namespace kiln::io {
namespace {

/// The tasks of one loop, which any number of threads take in turn. A thread that comes too late finds none.
class SharedLoop {
public:
  SharedLoop(void* context, JxlParallelRunFunction task, std::uint32_t first, std::uint32_t end)
      : context_(context), task_(task), end_(end), next_(first), unfinished_(end - first) {}

  void work(std::size_t thread) {
    for (std::uint64_t index = next_++; index < end_; index = next_++) {
      try {
        task_(context_, static_cast<std::uint32_t>(index), thread);
      } catch (const std::bad_alloc&) {
        failed_ = true;
      }
      unfinished_.count_down();
    }
  }

  JxlParallelRetCode wait() {
    unfinished_.wait();
    return failed_ ? JXL_PARALLEL_RET_RUNNER_ERROR : 0;
  }

private:
  void* context_;
  JxlParallelRunFunction task_;
  std::uint64_t end_;
  std::atomic<std::uint64_t> next_;
  std::latch unfinished_;
  std::atomic<bool> failed_ = false;
};

}  // namespace

JxlParallelRetCode run_on_engine_threads(void* /*unused*/, void* context, JxlParallelRunInit start,
                                         JxlParallelRunFunction task, std::uint32_t first, std::uint32_t end) {
  const auto threads = std::clamp<std::size_t>(end - first, 1, thread_count());
  if (const JxlParallelRetCode failure = start(context, threads); failure != 0) return failure;
  const auto loop = std::make_shared<SharedLoop>(context, task, first, end);
  for (std::size_t thread = 1; thread < threads; ++thread) run_when_idle([loop, thread] { loop->work(thread); });
  loop->work(0);
  return loop->wait();
}

}  // namespace kiln::io
