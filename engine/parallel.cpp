#include "engine/parallel.hpp"

#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

namespace kiln {

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  if (count == 1) {
    body(0);
    return;
  }
  // Isolated, or a thread that waits here could take up a long task and hold back what follows this one.
  tbb::this_task_arena::isolate([&] {
    // A context of its own keeps another task's failure from ending this loop silently, half done.
    tbb::task_group_context context{tbb::task_group_context::isolated};
    tbb::parallel_for(std::size_t{0}, count, body, tbb::simple_partitioner{}, context);
  });
}

}  // namespace kiln
