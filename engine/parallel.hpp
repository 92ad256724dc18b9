#pragma once

#include <cstddef>
#include <functional>

namespace kiln {

/// Calls `body(0)` to `body(count - 1)` on the threads of the engine that is running, and returns when all are done.
void parallel_for(std::size_t count, const std::function<void(std::size_t index)>& body);

}  // namespace kiln
