#pragma once

// Planning is a line of passes over plain values. Each has a file of its own.

#include "graph/plan/schedule.hpp"
#include "graph/plan/stages.hpp"

#include <cstdint>
#include <optional>

namespace kiln {

/// All that the planner knows of a device.
struct DeviceLimits {
  std::uint64_t budget = 0, max_allocation = 0;
};

/// All that the planner knows of the machine and the user's wishes.
struct Machine {
  /// Whether every step that can run on the device does, rather than only those pinned to it.
  bool prefers_device = false;
  std::optional<DeviceLimits> device;
  int threads = 1;
  std::uint64_t host_budget = 0;
  /// The most pixels along any side of a tile, or 0.
  std::int64_t tile = 0;
};

struct Plan {
  Stages stages;
  Schedule schedule;
  /// How far tasks may run ahead of their order.
  Footing allowance;
};

/// Backward from the goals: finds the part of each output that they depend on.
void find_regions(Steps& steps);

/// Gives each step a device.
void place(Steps& steps, const Machine& machine);

/// Joins neighbouring point steps, and folds conversions into the area steps before them.
Stages fuse(const Steps& steps);

/// Adds an upload or a download wherever pixels change sides, one for all who read them there.
Stages add_transfers(const Stages& stages);

/// Lays a grid over each output. At a `scale` of 1 tiles suit the hardware best, and below it they are smaller.
void cut_into_tiles(Stages& stages, const Machine& machine, double scale);

/// The passes from `fuse` on, with the largest tiles that the budgets allow. Throws Error when none do.
Plan plan_placed(const Steps& steps, const Machine& machine);

}  // namespace kiln
