#pragma once

#include <kiln/engine/export.hpp>

#include <cstddef>
#include <functional>

namespace kiln {

/// Calls `body(0)` to `body(count - 1)` on the threads of the engine that is running, and returns when all are done.
/// Between calls it throws Cancelled if the render is to stop.
///
/// It is for an op's preparation, for a reader or a writer, and for a job that is a large part of its image. Ordinary
/// jobs of `process()` run in parallel already.
KILN_API void parallel_for(std::size_t count, const std::function<void(std::size_t index)>& body);

/// How many threads the engine that is running has, counting this one.
KILN_API int thread_count();

/// Has another thread of the engine call `work` when it has nothing else to do, and returns at once. That may be after
/// the render has ended, so `work` must own what it uses, and nothing may wait for it to begin. It must not throw, and
/// is never cancelled. Call this only if the engine has more than one thread.
KILN_API void run_when_idle(std::function<void()> work);

}  // namespace kiln
