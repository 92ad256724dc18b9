#pragma once

#include "engine/opencl/device.hpp"
#include "graph/plan/plan.hpp"

#include <kiln/graph/report.hpp>

namespace kiln {

/// What a render borrows from its engine.
struct Workshop {
  Pool& host_pool;
  /// Null when the plan has nothing on a device.
  ClDevice* device = nullptr;
  bool tuned_kernels = false;
  Simd simd = Simd::baseline;
  int threads = 1;
};

/// Runs a plan, publishes what its writers wrote, and adds its counts to the report.
void execute(const Plan& plan, const Dag& dag, const Workshop& workshop, const std::function<bool(double)>& progress,
             Report& report);

}  // namespace kiln
