#pragma once

#include "engine/cancellation.hpp"
#include "engine/opencl/device.hpp"
#include "graph/plan/plan.hpp"
#include "graph/run/tile_cache.hpp"
#include "graph/run/writers.hpp"

#include <chrono>
#include <thread>

namespace kiln {

/// What a render borrows from its engine.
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

struct TaskTiming {
  std::size_t stage = 0;
  Region region;
  std::thread::id thread;
  std::chrono::steady_clock::time_point start, end;
};

/// What an execution did, whether or not it got to the end.
struct ExecutionStats {
  /// Whether the timings will be shown.
  bool is_traced = false;
  std::uint64_t launches = 0, uploaded_bytes = 0, downloaded_bytes = 0, spilled_bytes = 0;
  /// Of every task that was not cached.
  std::vector<TaskTiming> timings;
};

/// Runs a plan, and sends its writers their bands.
void execute(const Plan& plan, const Dag& dag, const RenderContext& context, Writers& writers, ProgressMonitor& monitor,
             ExecutionStats& stats);

}  // namespace kiln
