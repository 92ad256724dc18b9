#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace kiln {

/// What a render really did.
struct Report {
  struct Entry {
    /// The node's own `id`, or else its op and its number in the graph, as "crop#2".
    std::string id;
    std::string op;
    /// "cpu" or "opencl:N".
    std::string device;
    /// It came to nothing, as `nop` does, and `device` is where it would have run.
    bool elided = false;
  };

  std::vector<Entry> nodes;
  bool opencl_opened = false;
  /// The name of the OpenCL device, if one was used.
  std::string device_name;
  std::uint64_t kernel_launches = 0, uploaded_bytes = 0, downloaded_bytes = 0;
  /// The most that tiles took at one time.
  std::uint64_t peak_host_bytes = 0, peak_device_bytes = 0;
  /// Planning includes what ops prepare.
  double planning_seconds = 0, running_seconds = 0;
  /// Why work that was meant for a device ran on the CPU.
  std::vector<std::string> fallbacks;
  std::vector<std::string> warnings;
};

}  // namespace kiln
