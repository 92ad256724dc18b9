#pragma once

#include "engine/opencl/device.hpp"
#include "graph/plan/machine.hpp"

#include <kiln/engine/simd.hpp>

#include <optional>

namespace kiln {

/// How fast this machine is. The planner needs it before OpenCL is open, so it is kept in the user's cache folder,
/// for as long as the installed drivers stay the same.
struct Calibration {
  /// For one thread; `most_cpu_bytes` is what memory allows all of them together.
  Rates cpu_thread;
  double most_cpu_bytes = 0;
  /// Without its budget or its builds.
  DeviceProfile device;
  /// The name of the device that was measured; empty when the figures are guesses.
  std::string device_name;
  /// How many measured it.
  int threads = 0;

  Rates cpu(int threads) const;
};

/// Figures for a middling processor beside a middling GPU.
Calibration guessed_calibration(Simd simd);

/// What was kept, or else the guess. Fewer threads cannot tell what memory and the bus allow to more.
Calibration recall_calibration(Simd simd, int threads);
void keep_calibration(const Calibration& measured, Simd simd);

/// Measures the host, on the running engine's threads, and the device, in a few tenths of a second.
Calibration calibrate(Device& device, double opening_seconds, Simd simd, int threads);

/// Takes all the devices that OpenCL lists. If they show for certain that there is no accelerator, that is kept for a
/// day, so that large jobs need not load a CPU driver to find it out again.
void note_devices(const std::vector<DeviceInfo>& devices);

/// Whether kernels with this `Computation::signature` have run on this machine's accelerator, and so are in the cache.
bool was_built(std::uint64_t signature);
void note_built(std::uint64_t signature);

}  // namespace kiln
