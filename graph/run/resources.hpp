#pragma once

#include "engine/opencl/device.hpp"
#include "graph/plan/plan.hpp"
#include "graph/run/executor.hpp"

#include <kiln/graph/engine.hpp>

#include <mutex>

namespace kiln {

/// What `EngineOptions::device` says.
struct DeviceChoice {
  enum class Kind : std::uint8_t { automatic, cpu, opencl } kind = Kind::automatic;
  std::optional<int> index;
};

/// What an engine keeps between renders: threads, buffers, and the device once something has needed it.
class Resources {
public:
  explicit Resources(EngineOptions options);
  ~Resources();
  Resources(const Resources&) = delete;
  Resources& operator=(const Resources&) = delete;

  DeviceChoice::Kind choice() const { return choice_.kind; }

  /// Opens it on the first call. Throws DeviceFailure.
  ClDevice& device();
  bool device_is_open();

  /// The description of this machine for the planner, with or without the device.
  Machine machine(const ClDevice* device) const;
  Workshop workshop(ClDevice* device);

  /// Packed pixels for the caller to keep. They come from a pool too, but are outside the budget for tiles on the host.
  Tile allocate_result(const Region& region, const Format& format, bool on_device);

  /// Runs something on the engine's threads.
  void with_threads(const std::function<void()>& work);

private:
  struct Threads;

  EngineOptions options_;
  DeviceChoice choice_;
  std::unique_ptr<Threads> threads_;
  Pool host_pool_{allocate_host}, result_pool_{allocate_host};
  std::mutex opening_;
  std::unique_ptr<ClDevice> device_;
};

}  // namespace kiln
