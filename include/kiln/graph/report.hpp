#pragma once

#include <kiln/engine/region.hpp>
#include <kiln/engine/value_table.hpp>

#include <cstdint>
#include <string>
#include <vector>

namespace kiln {

/// What a render really did.
struct Report {
  /// A node that the render depended on.
  struct Entry {
    /// The node's own `id`, or else its op and its number in the graph, as "crop#2".
    std::string id;
    std::string op;
    /// "cpu" or "opencl:N".
    std::string device;
    /// It came to nothing, as `nop` does, and `device` is where it would have run.
    bool elided = false;
    /// The pixels that were computed for it, over all its passes. Those from the cache do not count.
    std::uint64_t pixels = 0;
    /// What its op has found, such as a threshold or a table of measurements. It has no columns if there is nothing.
    ValueTable values{};
  };

  /// The making of one tile; `kind` and `nodes` are those of an `Explanation::Stage`.
  struct Event {
    std::string kind;
    std::vector<std::string> nodes;
    bool on_device = false;
    Region region;
    /// The thread that saw to it, counted from 0. Others may have helped.
    int thread = 0;
    /// When it began, counted from the start of the render, and how long it took.
    double start_seconds = 0, seconds = 0;
  };

  std::vector<Entry> nodes;
  /// Whether the engine has called OpenCL, for this render or an earlier one.
  bool opencl_opened = false;
  /// The name of the OpenCL device, if one was used.
  std::string device_name;
  /// The work of the device, and what crossed the bus.
  std::uint64_t kernel_launches = 0, uploaded_bytes = 0, downloaded_bytes = 0;
  /// What went to temporary files to stay within the budget.
  std::uint64_t spilled_bytes = 0;
  /// The most that tiles took at one time, with those of the engine's other renders.
  std::uint64_t peak_host_bytes = 0, peak_device_bytes = 0;
  /// Planning includes what ops prepare.
  double planning_seconds = 0, running_seconds = 0;
  /// Why work that was meant for a device ran on the CPU.
  std::vector<std::string> fallbacks;
  /// What did not stop the work, but a user should hear of.
  std::vector<std::string> warnings;
  /// Empty without `RenderOptions::trace`.
  std::vector<Event> timeline;
  /// Whether the plan of an earlier render was run again; see `Node::rebind`.
  bool plan_reused = false;
  /// The buffers that the engine had to allocate meanwhile, on the host or the device, for want of one to reuse.
  std::uint64_t allocated_bytes = 0;
};

}  // namespace kiln
