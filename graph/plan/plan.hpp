#pragma once

// Planning is a sequence of passes over plain values. Each has a file of its own, and none touches a device.
//
//   1. describe            nodes -> steps, with their bounds and formats     (describe.hpp)
//   2. find_regions        the part of each step that the results need
//   3. place               the CPU or the device for each step               (place.hpp)
//   4. fuse                steps -> stages
//   5. add_transfers       uploads and downloads between the stages
//   6. cut_into_tiles      a grid for each stage
//   7. find_cached_tiles   the tiles that an earlier render has left
//   8. schedule            stages -> tasks, in order                         (schedule.hpp)
//
// `plan_placed` runs passes 4 to 8. A render calls the first three itself, because it may open and measure the device
// after a first placement, and then place the steps again.

#include "graph/plan/machine.hpp"
#include "graph/plan/schedule.hpp"
#include "graph/plan/stages.hpp"

namespace kiln {

/// Everything that the executor needs for a render: the stages, the order of their tiles, and limits to keep to.
struct Plan {
  Stages stages;
  Schedule schedule;
  /// The most memory that tiles may hold. What exceeds the schedule's peak lets tasks run ahead of their order.
  MemoryUse memory_limit;
  /// The host memory that each thread may use besides tiles: see `largest_gather`.
  std::uint64_t gather_bytes_per_thread = 0;
  /// How many threads the host's budget has room for.
  int threads = 1;
};

/// Looks in the cache for a tile that holds a region of an output, and was made after the source change with the given
/// number.
using CacheLookup = std::function<std::optional<Tile>(const StageOutput& output, bool on_device, const Region& region,
                                                      std::uint64_t change)>;

/// Goes backward from the goals, and sets the region of each output to the part that they depend on.
void find_regions(Steps& steps);

/// Turns steps into stages. It joins neighbouring point steps, and folds conversions into the area steps before them.
/// With `caches_tiles`, a result is stored before it is converted for the caller.
Stages fuse(const Steps& steps, bool caches_tiles);

/// Adds an upload or a download wherever pixels change sides. All the readers of an output share one transfer.
Stages add_transfers(const Stages& stages);

/// Lays a grid over each output. At a `scale` of 1 tiles suit the hardware best, and below it they are smaller.
void cut_into_tiles(Stages& stages, const Machine& machine, double scale);

/// The most bytes of an op's inputs that a thread gathers for one piece of a tile. Up to 16 MiB is not counted against
/// the budget, and gives 0.
std::uint64_t largest_gather(const Stages& stages);

/// Fills in `Stage::cached` with the tiles that need not be computed again.
void find_cached_tiles(Stages& stages, const CacheLookup& cache_lookup);

/// A file that cannot seek must be read from its start if the schedule needs any tile of it that is not cached. This
/// marks each such file to be read whole, so that later renders find all of it. Returns whether it marked any.
bool restart_partly_cached_files(Stages& stages, const Schedule& schedule);

/// Runs the passes after `place`. It takes the largest tiles that the budgets allow, and spills images to a temporary
/// file if no tiles are small enough. Throws Error when the host's budget cannot be met, and DeviceFailure when the
/// device's cannot.
Plan plan_placed(const Steps& steps, const Machine& machine, const CacheLookup& cache_lookup = {});

}  // namespace kiln
