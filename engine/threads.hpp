#pragma once

#include <kiln/engine/parallel.hpp>

#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

namespace kiln {

/// A thread pool of a fixed size. Inside `run`, `parallel_for` and `parallel_tasks` spread their work over its threads.
class Threads {
public:
  explicit Threads(int count);
  ~Threads();
  Threads(const Threads&) = delete;
  Threads& operator=(const Threads&) = delete;

  /// Calls `work`, on this thread if the pool has a free slot, and returns or throws as it does. Calls may overlap.
  void run(const std::function<void()>& work);

private:
  struct Arena;
  std::unique_ptr<Arena> arena_;
};

/// Does one task, and returns those that can now begin.
using TaskBody = std::function<std::vector<std::size_t>(std::size_t task)>;

/// Runs the tasks in `first`, and then every task that `body` returns. A thread runs the first of those itself, so a
/// chain of tasks never waits for a thread to wake.
void parallel_tasks(const std::vector<std::size_t>& first, const TaskBody& body);

}  // namespace kiln
