// The only file that calls TBB. ThreadSanitizer checks neither it nor TBB's headers: see tests/support/unwatched.txt.

#include "engine/threads.hpp"

#include "engine/container_limits.hpp"
#include "engine/progress_monitor.hpp"

#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>
#include <kiln/engine/host.hpp>

#include <algorithm>
#include <atomic>

namespace kiln {
namespace {

/// Wraps the work that one thread hands to others through TBB. ThreadSanitizer cannot see TBB's own synchronisation, so
/// this repeats it with atomics: work begins after it is offered, and has ended when this is destroyed. Pieces of the
/// work get no order among themselves, so a race between them still shows.
///
/// It also gives each piece the progress monitor of the thread that offered the work.
class Handover {
public:
  Handover() { offer(); }
  ~Handover() { static_cast<void>(ended_.load(std::memory_order_acquire)); }
  Handover(const Handover&) = delete;
  Handover& operator=(const Handover&) = delete;

  void offer() { offered_.fetch_add(1, std::memory_order_release); }

  template <class Work>
  void take(const Work& work) {
    /// Records that a piece of work has ended, even if it throws.
    struct Ending {
      std::atomic<unsigned>& ended;
      ~Ending() { ended.fetch_add(1, std::memory_order_release); }
    } const ending{ended_};
    static_cast<void>(offered_.load(std::memory_order_acquire));
    const ProgressMonitor::Scope scope{monitor_};
    work();
  }

private:
  ProgressMonitor* monitor_ = ProgressMonitor::current();
  std::atomic<unsigned> offered_ = 0, ended_ = 0;
};

/// The state of one call of `parallel_tasks`.
class TaskChains {
public:
  explicit TaskChains(const TaskBody& body) : body_(body) {}

  void run(const std::vector<std::size_t>& first) {
    group_.run_and_wait([&] { handover_.take([&] { follow(first); }); });
  }

private:
  void follow(std::vector<std::size_t> ready) {
    for (; !ready.empty(); ready = body_(ready.front())) {
      for (std::size_t i = 1; i < ready.size(); ++i) {
        handover_.offer();
        group_.run([this, task = ready[i]] { handover_.take([&] { follow({task}); }); });
      }
    }
  }

  const TaskBody& body_;
  /// A context of its own keeps a failure elsewhere from ending the work silently, half done.
  tbb::task_group_context context_{tbb::task_group_context::isolated};
  tbb::task_group group_{context_};
  Handover handover_;
};

}  // namespace

int available_cores() {
  // TBB counts the cores on which the process may be scheduled, but older releases ignore a quota.
  const int cores = tbb::info::default_concurrency();
  return std::min(cores, container_limits().cores.value_or(cores));
}

/// TBB's arena, under a name that the header can declare without including TBB.
struct Threads::Arena : tbb::task_arena {
  using task_arena::task_arena;
};

Threads::Threads(int count) : arena_(std::make_unique<Arena>(count)) {}

Threads::~Threads() = default;

void Threads::run(const std::function<void()>& work) {
  Handover handover;
  arena_->execute([&] { handover.take(work); });
}

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  const auto unless_cancelled = [&](std::size_t index) {
    throw_if_cancelled();
    body(index);
  };
  if (count == 1) return unless_cancelled(0);
  Handover handover;
  const auto piece = [&](std::size_t index) { handover.take([&] { unless_cancelled(index); }); };
  // Isolated, or a thread that waits here could take up a long task and hold back what follows this one.
  tbb::this_task_arena::isolate([&] {
    // A context of its own keeps another task's failure from ending this loop silently, half done.
    tbb::task_group_context context{tbb::task_group_context::isolated};
    tbb::parallel_for(std::size_t{0}, count, piece, tbb::simple_partitioner{}, context);
  });
}

int thread_count() { return tbb::this_task_arena::max_concurrency(); }

void run_when_idle(std::function<void()> work) {
  struct Job {
    std::function<void()> work;
    Handover handover{};
  };
  const ProgressMonitor::Scope apart_from_the_render{nullptr};
  // TBB's task holds only a pointer, since ThreadSanitizer cannot follow what lies in a task.
  tbb::this_task_arena::enqueue([pointer = new Job{std::move(work)}] {
    const std::unique_ptr<Job> job{pointer};
    job->handover.take(job->work);
  });
}

void parallel_tasks(const std::vector<std::size_t>& first, const TaskBody& body) { TaskChains{body}.run(first); }

}  // namespace kiln
