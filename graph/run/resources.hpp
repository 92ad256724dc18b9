#pragma once

#include "graph/run/calibration.hpp"
#include "graph/run/executor.hpp"

#include <kiln/graph/engine.hpp>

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
  ~Resources();
  Resources(const Resources&) = delete;
  Resources& operator=(const Resources&) = delete;

  DeviceChoice::Kind choice() const { return choice_.kind; }

  /// Opens it on the first call. Throws DeviceFailure, and then again at once on later calls.
  ClDevice& device();
  /// Null until then.
  ClDevice* device_if_open();
  bool opened_opencl();

  /// This machine for the planner. A device that is not open yet is described from what is remembered of it.
  Machine machine();
  /// Measures the open device, unless that was done before, and says whether it did.
  bool calibrate_once();
  /// See `Machine::forgone_seconds`.
  void note_placement(double forgone_seconds, const Stages& stages);

  /// Lends what a plan needs, with the pools' limits set for it.
  Workshop workshop_for(const Plan& plan);
  /// Empty unless tiles are kept.
  Recall recall();
  /// Frees all on the device that no image holds.
  void release_device_memory();

  /// Packed pixels for the caller to keep. They come from a pool too, but are outside the budget for tiles on the host.
  Tile allocate_result(const Region& region, const Format& format, bool on_device);

  /// Runs something on the engine's threads.
  void with_threads(const std::function<void()>& work);

private:
  struct Threads;

  void open_device();
  std::uint64_t device_budget() const;
  bool is_built(std::uint64_t signature);

  EngineOptions options_;
  DeviceChoice choice_;
  std::unique_ptr<Threads> threads_;
  Pool host_pool_{allocate_host}, result_pool_{allocate_host};

  std::mutex mutex_;
  Calibration calibration_;
  std::unique_ptr<ClDevice> device_;
  std::optional<std::string> opening_failure_;
  double opening_seconds_ = 0, forgone_seconds_ = 0;
  std::set<std::uint64_t> built_;
  TileCache cache_;
};

}  // namespace kiln
