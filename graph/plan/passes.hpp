#pragma once

// The passes of `make_plan`, in their order, except for `place` and `schedule`, which have headers of their own.

#include "graph/plan/plan.hpp"

namespace kiln {

/// Goes backward from the goals, and sets the region of each output to the part that they depend on. Values whose
/// summary or image is needed anyway become goals too.
void find_regions(Steps& steps);

/// Whether a share of the budgets may be used to hold small images, rather than make them again.
enum class SpareMemory : std::uint8_t { none, some };

/// What a plan holds from one sweep to another.
struct Holding {
  bool takes_spare_memory = false;
  /// Whether it holds costly images beyond the spare memory.
  bool large_images = false;
};

/// Sorts the reductions into sweeps over their images, and decides about each image that several sweeps read. It is
/// held in between if it is small, or costly to make. Otherwise each sweep gets its own copy of the steps that make it,
/// so that it streams again.
Holding order_reductions(Steps& steps, const Machine& machine, SpareMemory spare);

/// Turns steps into stages. It joins neighbouring point steps, and folds them into the area steps before them.
/// With `caches_tiles`, the result of an area step is stored as it is, and so is any result before it is converted for
/// the caller.
Stages fuse(const Steps& steps, bool caches_tiles);

/// Adds an upload or a download wherever pixels change sides. All the readers of an output share one transfer, except
/// that an image that waits on the host is uploaded for each sweep.
Stages add_transfers(const Stages& stages);

/// The ways in which a plan trades speed for memory.
struct TileSizing {
  /// At 1 tiles suit the hardware best, and below it they are smaller.
  double scale = 1;
  /// How many times over the tiles of a stage may gather its input. Past that, they grow.
  double most_gathers = 4;
  /// See `Plan::may_share_inputs`.
  bool may_share_inputs = true;
};

/// Lays a grid over each output.
void cut_into_tiles(Stages& stages, const Machine& machine, const TileSizing& sizing);

/// Fills in `Stage::working_memory`, and returns the most bytes that one thread gathers for a piece of a tile.
std::uint64_t count_working_memory(Stages& stages, bool may_share_inputs);

/// Fills in `Stage::cached` with the tiles that need not be computed again.
void find_cached_tiles(Stages& stages, const CacheLookup& cache_lookup);

/// A file that cannot seek must be read from its start if the schedule needs any tile of it that is not cached. This
/// marks each such file to be read whole, so that later renders find all of it. Returns whether it marked any.
bool restart_partly_cached_files(Stages& stages, const Schedule& schedule);

}  // namespace kiln
