#pragma once

#include <kiln/engine/cancellation.hpp>
#include <kiln/engine/parallel.hpp>

#include <algorithm>
#include <atomic>

namespace kiln::contour {

/// Like `parallel_for`, but the indices start in rising order, and a thread can keep memory from one to the next.
/// Each thread calls `make_worker()` once, and then calls the result with each index that it takes.
template <class MakeWorker>
void share_out(std::size_t count, const MakeWorker& make_worker) {
  constexpr std::size_t most_workers = 64;
  std::atomic<std::size_t> next = 0;
  parallel_for(std::min(count, most_workers), [&](std::size_t /*worker*/) {
    if (next >= count) return;
    auto worker = make_worker();
    for (std::size_t index = next++; index < count; index = next++) {
      throw_if_cancelled();
      worker(index);
    }
  });
}

}  // namespace kiln::contour
