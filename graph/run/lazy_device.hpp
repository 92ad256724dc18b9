#pragma once

#include "graph/run/hardware.hpp"

#include <atomic>
#include <mutex>

namespace kiln {

/// An engine's device, which is opened when something first needs it. It also holds the reason why the device could
/// not be opened, or was lost. It may be used from many threads.
class LazyDevice {
public:
  LazyDevice(const EngineSettings& settings, Hardware& hardware) : settings_(settings), hardware_(hardware) {}

  /// Opens the device on the first call. Throws DeviceFailure if it cannot be opened or is lost, and then does so at
  /// once on every later call.
  Device& open();
  /// The device if it has been opened, even if it was lost later; otherwise null.
  Device* if_open();
  /// Whether `open` has called OpenCL, with or without success.
  bool was_tried();
  /// Whether the engine must do without a device: it was told to use the CPU, or opening failed.
  bool is_absent();

  /// Finds out, after a failure, whether the device still works. If not, it is lost for the rest of the engine's life.
  void check_after(const DeviceFailure& failure);
  bool is_lost();

  /// The bytes that the engine may take on the open device, and the part of them that is set aside for the tile cache.
  std::uint64_t budget(const Device& device) const;
  std::uint64_t cache_budget(const Device& device) const;

  /// Gives an application the device's queue. From then on, every render first waits for the commands in it.
  _cl_command_queue* share_queue();
  bool shares_queue() const { return shares_queue_; }

private:
  void try_opening();

  const EngineSettings& settings_;
  Hardware& hardware_;
  std::atomic<bool> shares_queue_ = false;

  /// Held while the driver opens. That is slow, and must not hold up those who only ask about the device.
  std::mutex opening_mutex_;
  std::mutex mutex_;
  /// It outlives its loss, because other threads may still be using it.
  std::unique_ptr<Device> device_;
  /// Why the device could not be opened or, if `device_` is set, why it was lost.
  std::optional<std::string> failure_;
};

}  // namespace kiln
