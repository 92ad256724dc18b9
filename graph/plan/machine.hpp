#pragma once

#include <cstdint>
#include <functional>
#include <optional>

namespace kiln {

/// What a processor does in a second, with all its cores.
struct Rates {
  /// Read or written.
  double bytes = 1;
  /// In the unit of `AreaLayout::work`.
  double operations = 1;
};

struct DeviceProfile {
  std::uint64_t budget = 0, max_allocation = 0;
  /// False for a driver that runs on the CPU, which gets only the work that is pinned to it.
  bool is_accelerator = true;
  Rates rates;
  /// Each way, in a second.
  double bus_bytes = 1;
  /// For a kernel or transfer that does nothing, from asking to knowing that it is done.
  double launch_seconds = 0;
  /// What remains to pay before the first kernel can run; 0 once the driver is open.
  double opening_seconds = 0;
  /// What opening it takes of the host's memory; 0 once it is open.
  std::uint64_t opening_bytes = 0;
  double build_seconds = 0;
  /// Whether the kernels of a `Computation::signature` were built before. Without it, none was.
  std::function<bool(std::uint64_t signature)> is_built;
};

/// All that the planner knows of a machine and of the user's wishes. It may as well be imagined.
struct Machine {
  int threads = 1;
  Rates cpu;
  std::uint64_t host_budget = 0;
  std::optional<DeviceProfile> device;

  /// Whether every step that can run on the device does, whatever it costs, unless it is pinned to the CPU.
  bool prefers_device = false;
  /// What earlier renders lost by not paying for start-up. It counts against start-up now, so that a long-lived engine
  /// warms up once that would have paid, and at worst spends twice what foresight would have.
  double forgone_seconds = 0;
  /// The most pixels along any side of a tile, or 0.
  std::int64_t tile = 0;
  /// Below 1 for smaller tiles than suit the hardware.
  double tile_scale = 1;
  /// Whether tiles are kept for later renders, and so must be cut alike whatever region is asked for.
  bool caches_tiles = false;
};

}  // namespace kiln
