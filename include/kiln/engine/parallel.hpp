#pragma once

#include <kiln/engine/export.hpp>

#include <cstddef>
#include <functional>

namespace kiln {

/// Calls `body(0)` to `body(count - 1)` on the threads of the engine that is running, and returns when all are done.
/// Between calls it throws Cancelled if the render is to stop.
///
/// It is for an op's preparation, and for a reader or a writer. The jobs of `process()` run in parallel already.
KILN_API void parallel_for(std::size_t count, const std::function<void(std::size_t index)>& body);

}  // namespace kiln
