#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>

namespace kiln {

/// The throughput of a processor per second, with all its cores.
struct Rates {
  /// Bytes of memory read or written.
  double bytes = 1;
  /// Arithmetic operations, in the unit of `AreaLayout::work`.
  double operations = 1;
};

/// The planner's view of an OpenCL device: its memory, its speed and its cost of starting.
struct DeviceProfile {
  /// Until it is open, its speeds are remembered or guessed, and its memory is unknown.
  bool is_open = true;
  /// The bytes that a render may use, and the size of the largest buffer that the device allows.
  std::uint64_t budget = 0, max_allocation = 0;
  /// False for a driver that runs on the CPU, which gets only the work that is pinned to it.
  bool is_accelerator = true;
  Rates rates;
  /// The bytes per second that an upload or a download moves.
  double bus_bytes = 1;
  /// The latency of an empty kernel or transfer, from queuing it to learning that it is done.
  double launch_seconds = 0;
  /// The time to open the driver. It is 0 once the driver is open.
  double opening_seconds = 0;
  /// The host memory that opening the driver takes. It is 0 once the driver is open.
  std::uint64_t opening_bytes = 0;
  /// The time to build one program.
  double build_seconds = 0;
  /// Tells whether the kernels with a `Computation::signature` have been built before. If it is empty, none has.
  std::function<bool(std::uint64_t signature)> is_built;
};

/// How long a job has really taken under one placement.
struct Timing {
  int runs = 0;
  double best_seconds = 0;
};

/// A job's timings on the CPU, on the device, and split between them.
using Timings = std::array<Timing, 3>;

/// What an engine knows of its other renders: those before this one, beside it and after it.
struct Workload {
  /// How many renders share the machine, counting this one.
  int side_by_side = 1;
  /// See `RenderOptions::renders_left`.
  std::int64_t renders_left = 0;
  /// The time that earlier renders would have saved, had the device been started.
  double forgone_seconds = 0;
  /// How long the device's start-up has been at its current step. It is 0 if none is under way.
  double starting_seconds = 0;
  /// Finds the timings of an `Alternatives::job`. If it is empty, there are none.
  std::function<Timings(std::uint64_t job)> timings_of;
  /// Tells whether an earlier job, of any process, wanted these `Alternatives::kernels`. If it is empty, none did.
  std::function<bool(std::uint64_t kernels)> were_wanted;
};

/// The planner's view of the hardware and the user's options. It is plain data, so tests can describe any machine.
struct Machine {
  int threads = 1;
  Rates cpu;
  std::uint64_t host_budget = 0;
  std::optional<DeviceProfile> device;
  Workload workload;

  /// If true, every step that has a kernel runs on the device whatever it costs, unless it is pinned to the CPU.
  bool prefers_device = false;
  /// The side of a tile in pixels, if the user has fixed it. With 0 the planner chooses.
  std::int64_t tile = 0;
  /// A factor on the size of tiles that suits the hardware best. It is lowered after the device has failed.
  double tile_scale = 1;
  /// Whether tiles are cached for later renders. They must then be cut the same way whatever region is asked for.
  bool caches_tiles = false;
};

}  // namespace kiln
