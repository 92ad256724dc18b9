#pragma once

#include <jxl/parallel_runner.h>

#include <cstdint>

namespace kiln::io {

/// A JxlParallelRunner that uses the threads of the engine. It needs no state of its own.
JxlParallelRetCode run_on_engine_threads(void* unused, void* context, JxlParallelRunInit start,
                                         JxlParallelRunFunction task, std::uint32_t first, std::uint32_t end);

}  // namespace kiln::io
