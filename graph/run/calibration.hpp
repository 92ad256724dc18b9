#pragma once

#include "engine/opencl/device.hpp"
#include "graph/plan/machine.hpp"

#include <kiln/engine/simd.hpp>

#include <optional>

namespace kiln {

/// The speeds of this machine's CPU and device, measured or guessed. The planner needs them before OpenCL is open, so
/// they are kept in the user's cache folder for as long as the installed drivers stay the same.
struct Calibration {
  /// The rates of one thread.
  Rates cpu_thread;
  /// The bytes per second that memory allows all threads together.
  double most_cpu_bytes = 0;
  /// Its memory limits and `is_built` are left unset, for the engine to fill in.
  DeviceProfile device;
  /// The name of the device that was measured; empty when the figures are guesses.
  std::string device_name;
  /// How many threads took part in the measurement.
  int threads = 0;

  /// The rates of this many threads together.
  Rates cpu(int threads) const;
};

/// The figures of an average processor and an average GPU.
Calibration guessed_calibration(Simd simd);

/// Reads the figures from the cache folder, or else returns the guess. Figures that fewer threads measured are not
/// used, because those threads may not have reached the limits of memory and of the bus.
Calibration recall_calibration(Simd simd, int threads);
/// Writes the figures to the cache folder.
void keep_calibration(const Calibration& measured, Simd simd);

/// Measures the host and the device, which takes a few tenths of a second. It uses the running engine's threads.
Calibration calibrate(Device& device, double opening_seconds, Simd simd, int threads);

/// Looks at all the devices that OpenCL lists. If they prove that there is no accelerator, that fact is cached until
/// the day ends, so that large jobs need not load a CPU driver to find it out again.
void note_devices(const std::vector<DeviceInfo>& devices);

/// Whether kernels with this `Computation::signature` have run on this machine's accelerator, and so are in the cache.
bool was_built(std::uint64_t signature);
/// Records in the cache folder that they have.
void note_built(std::uint64_t signature);

}  // namespace kiln
