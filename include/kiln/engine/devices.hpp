#pragma once

#include <kiln/engine/export.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace kiln {

/// An OpenCL device, as its driver describes it.
struct DeviceInfo {
  /// The N of "opencl:N".
  int index = 0;
  std::string name, platform, driver_version;
  /// "gpu", "cpu", "accelerator" or "other".
  std::string kind;
  /// In bytes: all of it, the most in one buffer, and the most for one work-group.
  std::uint64_t memory = 0, max_allocation = 0, local_memory = 0;
  unsigned compute_units = 0;
  /// Whether kiln can run on it at all.
  bool usable = true;
  /// Why "opencl" does not take it; empty for the one that it takes.
  std::string passed_over;
};

/// The devices of every OpenCL platform, which this opens. Without a driver there are none.
KILN_API std::vector<DeviceInfo> opencl_devices();

}  // namespace kiln
