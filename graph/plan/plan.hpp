#pragma once

// `describe` turns the nodes of a graph into steps, and the caller adds its goals to them. `make_plan` then runs all
// the planner's passes in order. Each works on plain values and has a file of its own, and none touches a device.

#include "graph/plan/place.hpp"
#include "graph/plan/schedule.hpp"

namespace kiln {

/// Everything that the executor needs for a render: the stages, the order of their tiles, and limits to keep to.
struct Plan {
  /// The machine that it was made for, and how the steps were placed there.
  Machine machine;
  Placement placement;
  Stages stages;
  Schedule schedule;
  /// The most memory that tiles may hold. What exceeds the schedule's peak lets tasks run ahead of their order.
  MemoryUse memory_limit;
  /// The most host memory that tiles and idle buffers may take together. It is at least `memory_limit.host`.
  std::uint64_t host_pool_limit = 0;
  /// The host memory that each thread may use besides tiles: see `count_working_memory`.
  std::uint64_t gather_bytes_per_thread = 0;
  /// Whether the pieces of a tile may share one copy of an input, which takes more memory than gathering their own.
  bool may_share_inputs = true;
  /// How many threads the host's budget has room for.
  int threads = 1;

  /// Whether planning ended early, because the device must be opened first.
  bool awaits_device() const { return placement.uses_device && !machine.device->is_open; }
};

/// Looks in the cache for a tile that holds a region of an output, and was made after the source change with the given
/// number.
using CacheLookup = std::function<std::optional<Tile>(const StageOutput& output, bool on_device, const Region& region,
                                                      std::uint64_t change)>;

/// The questions that the planner puts to its engine.
struct PlanContext {
  /// Describes the machine. It gets the steps with their regions, so that it can open a device that they require.
  std::function<Machine(const Steps& steps)> machine_for;
  /// Empty if the engine has no cache.
  CacheLookup cache_lookup;
  /// What an error calls a node.
  std::function<std::string(std::size_t node)> label_of;
};

/// Plans the goals of some steps, and leaves the steps with their regions and sides. It may be called on them again.
///
/// Tiles cannot be cut for a device that is not open, so planning may end early: see `Plan::awaits_device`.
///
/// It takes the largest tiles that the budgets allow, and spills images to a temporary file if no tiles are small
/// enough. Throws Error when the host's budget cannot be met, and DeviceFailure when the device's cannot.
Plan make_plan(Steps& steps, const PlanContext& context);

}  // namespace kiln
