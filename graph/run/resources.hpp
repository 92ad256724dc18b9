#pragma once

#include "engine/parallel.hpp"
#include "graph/run/calibration.hpp"
#include "graph/run/executor.hpp"

#include <kiln/graph/engine.hpp>

#include <atomic>
#include <mutex>
#include <set>

namespace kiln {

/// What `EngineOptions::device` says.
struct DeviceChoice {
  enum class Kind : std::uint8_t { automatic, cpu, opencl } kind = Kind::automatic;
  std::optional<int> index;
};

/// What an engine keeps between renders: threads, buffers, tiles, what it knows of the machine, and the device once
/// something has needed it. It may be used from many threads.
class Resources {
public:
  explicit Resources(EngineOptions options);

  DeviceChoice::Kind choice() const { return choice_.kind; }
  const Sandbox& sandbox() const { return sandbox_; }

  /// Opens it on the first call. Throws DeviceFailure, and then again at once on later calls.
  ClDevice& device();
  /// Null until then.
  ClDevice* device_if_open();
  bool opened_opencl();
  /// The device's queue, for an application whose commands every render must wait for from now on.
  _cl_command_queue* share_queue();

  /// This machine for the planner. A device that is not open yet is described from what is remembered of it.
  Machine machine();
  /// Measures the open device, unless that was done before or would pass a budget, and says whether it did.
  bool calibrate_once();
  /// See `Machine::forgone_seconds`.
  void note_placement(double forgone_seconds, const Stages& stages);
  /// The same for a plan that was noted before.
  void note_forgone(double seconds);

  /// Lends what a plan needs, with the pools' limits set for it.
  RenderContext context_for(const Plan& plan);
  /// Empty unless tiles are kept.
  CacheLookup cache_lookup();
  /// Frees all on the device that no image holds.
  void release_device_memory();

  /// Lets results of this size in all find their pages again, once the caller has let go of earlier ones.
  void expect_results(std::size_t bytes) { result_pool_.raise_limit(2 * bytes); }
  /// Packed pixels for the caller to keep. They come from a pool too, but are outside the budget for tiles on the host.
  Tile allocate_result(const Region& region, const Format& format, bool on_device);

  /// All that the pools have ever had to allocate.
  std::uint64_t allocated_bytes();

  /// Runs something on the engine's threads.
  void with_threads(const std::function<void()>& work) { threads_->run(work); }

private:
  void open_device();
  Pool::Allocate counted_allocation();
  std::uint64_t device_budget() const;
  bool is_built(std::uint64_t signature);

  EngineOptions options_;
  DeviceChoice choice_;
  Sandbox sandbox_;
  std::optional<Threads> threads_;
  std::atomic<std::uint64_t> allocated_host_bytes_ = 0;
  Pool host_pool_{counted_allocation()}, result_pool_{counted_allocation()};
  std::atomic<bool> shares_queue_ = false;

  std::mutex mutex_;
  Calibration calibration_;
  std::unique_ptr<ClDevice> device_;
  std::optional<std::string> opening_failure_;
  double opening_seconds_ = 0, forgone_seconds_ = 0;
  std::set<std::uint64_t> built_;
  TileCache cache_;
};

}  // namespace kiln
