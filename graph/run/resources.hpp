#pragma once

#include "engine/threads.hpp"
#include "graph/plan/expansion_cache.hpp"
#include "graph/run/active_renders.hpp"
#include "graph/run/device_starter.hpp"
#include "graph/run/executor.hpp"
#include "graph/run/host_pools.hpp"

namespace kiln {

/// The parts that an engine keeps between renders, and the few operations that involve several of them. Each part
/// guards its own state, so all of it may be used from many threads.
struct Resources {
  /// Without other hardware, it uses this machine's.
  Resources(EngineOptions options, std::shared_ptr<Hardware> other_hardware);

  /// Describes this machine to the planner. A device that is not open yet is described from what is remembered of it.
  Machine machine();
  /// See `Expansion::pixels_per_job`. It opens the device if the engine must use that.
  std::int64_t pixels_per_job(std::size_t bytes_per_pixel);
  /// The part of `machine` that changes from one render to the next.
  Workload workload();
  /// Measures again whichever of the CPU and the open device is due, and returns whether either was. The engine should
  /// have no other work.
  bool refresh_calibration();

  /// Lends out what a plan needs, with the limits of the pools set for it. Throws DeviceFailure if the plan needs a
  /// device that is lost.
  RenderContext context_for(const Plan& plan);
  /// The planner's way to ask for cached tiles. It is empty if the engine has no cache.
  CacheLookup cache_lookup();
  /// Allocates packed pixels for the caller to keep.
  Tile allocate_result(const Region& region, const Format& format, bool on_device);
  /// See `Engine::allocate`.
  std::shared_ptr<void> allocate_for_transfers(std::size_t bytes);
  /// The sum of all that the pools on the host and on the device have ever allocated.
  std::uint64_t allocated_bytes();

  /// Frees the device's memory for another attempt, and finds out whether the device is lost.
  void recover_from(const DeviceFailure& failure);

  const EngineSettings settings;
  const std::shared_ptr<Hardware> hardware;
  Threads threads;
  HostPools host_pools;
  LazyDevice device;
  Calibrator calibrator;
  PlacementHistory history;
  TileCache cache;
  ExpansionCache expansions;
  ActiveRenders active_renders;
  /// It is last, because its thread uses the other parts.
  DeviceStarter starter;

private:
  /// Frees every buffer on the device that no image holds.
  void release_device_memory();
};

}  // namespace kiln
