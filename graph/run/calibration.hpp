#pragma once

#include "engine/opencl/device.hpp"
#include "graph/plan/machine.hpp"
#include "graph/run/measurement_cache.hpp"

#include <kiln/engine/simd.hpp>

namespace kiln {

/// The speeds of this machine's CPU and device, measured or guessed. The planner needs them before OpenCL is open, so
/// they are kept in the user's cache folder, those of the device for as long as the installed drivers stay the same.
struct Calibration {
  /// The rates of all of an engine's threads together.
  Rates cpu;
  /// Its memory limits and `is_built` are left unset, for the engine to fill in.
  DeviceProfile device;
  /// The name of the device that was measured; empty when its figures are guesses.
  std::string device_name;
  /// From these times on, each part should be measured again.
  TimePoint cpu_expiry, device_expiry;
};

/// The figures of an average processor and an average GPU.
Calibration guessed_calibration(Simd simd, int threads);

/// Reads the figures from the cache folder, and guesses those that are not there.
Calibration recall_calibration(Simd simd, int threads, TimePoint now);

/// These two write a part that was just measured to the cache folder, and set its expiry.
void keep_cpu_calibration(Calibration& measured, Simd simd, int threads, TimePoint now);
void keep_device_calibration(Calibration& measured, TimePoint now);

/// What `DeviceProfile::opening_seconds` should be for a driver that has just taken this long to open.
double cost_of_opening(double seconds);

/// Looks at all the devices that OpenCL lists. If they prove that there is no accelerator, that fact is cached until
/// the day ends, so that large jobs need not load a CPU driver to find it out again.
void note_devices(const std::vector<DeviceInfo>& devices);

/// What processes tell later ones about kernels, which they name by a hash.
enum class KernelNote : std::uint8_t {
  /// A job would have gained from them, had they been built.
  wanted,
  /// They have been built for this machine's accelerator, and so are in the cache.
  built,
};

/// These two read and write such a note in the cache folder.
bool has_kernel_note(KernelNote note, std::uint64_t kernels);
void write_kernel_note(KernelNote note, std::uint64_t kernels);

}  // namespace kiln
