#pragma once

#include "engine/opencl/device.hpp"
#include "engine/progress_monitor.hpp"
#include "graph/plan/plan.hpp"
#include "graph/run/tables.hpp"
#include "graph/run/tile_cache.hpp"
#include "graph/run/writers.hpp"

#include <chrono>
#include <thread>

namespace kiln {

/// The pool, device, cache and settings that a render borrows from its engine.
struct RenderContext {
  Pool& host_pool;
  /// Null when the plan has nothing on a device.
  Device* device = nullptr;
  /// Null when tiles are not kept.
  TileCache* cache = nullptr;
  bool tuned_kernels = false;
  Simd simd = Simd::baseline;
  int threads = 1;
};

/// When one task ran, on which thread, and which tile it made.
struct TaskTiming {
  std::size_t stage = 0;
  Region region;
  std::thread::id thread;
  std::chrono::steady_clock::time_point start, end;
};

/// The counts and timings of one execution of a plan. They are filled in even if it fails.
struct ExecutionStats {
  /// Set by the caller if the timings will be shown. Each task then waits for its kernels, so that its timing is true.
  bool is_traced = false;
  std::uint64_t launches = 0, uploaded_bytes = 0, downloaded_bytes = 0, spilled_bytes = 0;
  /// One for each task whose tile did not come from the cache.
  std::vector<TaskTiming> timings;
  /// The values of nodes, by their index.
  std::map<std::size_t, SharedTable> values;
};

/// Runs a plan, and sends its writers their bands.
void execute(const Plan& plan, const Dag& dag, const RenderContext& context, Writers& writers, ProgressMonitor& monitor,
             ExecutionStats& stats);

}  // namespace kiln
