#pragma once

// Planning is a line of passes over plain values. Each has a file of its own, and none touches a device.

#include "graph/plan/machine.hpp"
#include "graph/plan/schedule.hpp"
#include "graph/plan/stages.hpp"

namespace kiln {

struct Plan {
  Stages stages;
  Schedule schedule;
  /// How far tasks may run ahead of their order.
  MemoryUse memory_limit;
  /// What each thread may take of the host's budget besides tiles, and how many can do so at once.
  std::uint64_t gather_bytes_per_thread = 0;
  int threads = 1;
};

/// A tile of an earlier render that holds this region of an output, and was made after a change with this number.
using CacheLookup = std::function<std::optional<Tile>(const StageOutput& output, bool on_device, const Region& region,
                                                      std::uint64_t change)>;

/// Backward from the goals: finds the part of each output that they depend on.
void find_regions(Steps& steps);

/// Joins neighbouring point steps, and folds conversions into the area steps before them. With `caches_tiles`, a result
/// is stored before it is converted for the caller.
Stages fuse(const Steps& steps, bool caches_tiles);

/// Adds an upload or a download wherever pixels change sides, one for all who read them there.
Stages add_transfers(const Stages& stages);

/// Lays a grid over each output. At a `scale` of 1 tiles suit the hardware best, and below it they are smaller.
void cut_into_tiles(Stages& stages, const Machine& machine, double scale);

/// The most that a thread puts together of an op's inputs for one piece of a tile, or 0 if that is at most 16 MiB.
std::uint64_t largest_gather(const Stages& stages);

/// Fills in the tiles that need not be made again.
void find_cached_tiles(Stages& stages, const CacheLookup& cache_lookup);

/// The passes after `place`, with the largest tiles that the budgets allow, spilling where none is small enough.
/// Throws Error when the host's budget cannot be met, and DeviceFailure when the device's cannot.
Plan plan_placed(const Steps& steps, const Machine& machine, const CacheLookup& cache_lookup = {});

}  // namespace kiln
