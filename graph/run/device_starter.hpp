#pragma once

#include "graph/run/background_queue.hpp"
#include "graph/run/calibrator.hpp"
#include "graph/run/lazy_device.hpp"
#include "graph/run/placement_history.hpp"

namespace kiln {

/// Gets the device ready in the background, while renders go on without it: it opens the driver, measures the device
/// and builds kernels. It may be used from many threads.
class DeviceStarter {
public:
  DeviceStarter(const EngineSettings& settings, LazyDevice& device, Calibrator& calibrator, PlacementHistory& history)
      : settings_(settings), device_(device), calibrator_(calibrator), history_(history) {}

  /// Begins whatever these stages still need. With none, it only opens the device. If the engine `is_idle`, it first
  /// takes the chance to measure the CPU.
  void start(const Stages& stages, const Machine& machine, bool is_idle);
  /// Returns once all that was begun is done or has failed.
  void wait() { queue_.wait(); }

  BackgroundQueue::Status status() { return queue_.status(); }
  /// Whether the device is being opened or measured, so that no render should use it yet.
  bool is_opening() const { return is_opening_; }

private:
  void open();
  void build(const std::set<std::string>& programs, const std::set<std::uint64_t>& signatures,
             const std::stop_token& stop);

  const EngineSettings& settings_;
  LazyDevice& device_;
  Calibrator& calibrator_;
  PlacementHistory& history_;
  std::atomic<bool> is_opening_ = false;

  /// Held throughout `start`. So other renders that want the device pause while the CPU is measured.
  std::mutex mutex_;
  /// The signatures whose kernels have been queued.
  std::set<std::uint64_t> requested_;
  BackgroundQueue queue_;
};

}  // namespace kiln
