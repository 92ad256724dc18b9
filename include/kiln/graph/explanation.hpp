#pragma once

#include <kiln/engine/region.hpp>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace kiln {

/// The plan for a render. Its texts are for people, and may change from one release to the next.
struct Explanation {
  /// A node of the graph; `id` and `device` are as in a Report.
  struct Entry {
    std::string id, op, device, why;
  };

  /// Work whose result is stored, as a grid of tiles: a file, fused point ops, a pass of an area op, or a transfer.
  /// The tiles of a "reduce" stage lie over the image that it reads, and the next stage holds its result.
  struct Stage {
    /// "source", "read", "compute", "reduce", "upload", "download", "write", or "values" for what a node reports.
    std::string kind;
    /// The ids of the nodes that it works for. There are several where they fused.
    std::vector<std::string> nodes;
    /// Indices of earlier stages.
    std::vector<std::size_t> inputs;
    /// Where its result is.
    std::string device;
    /// What it computes, and how that is stored.
    Region region;
    std::string format;
    /// The sides of a tile, and how many there are.
    std::array<std::int64_t, 3> tile{};
    std::size_t tiles = 0;
    /// Its tiles wait in a temporary file.
    bool spills = false;
    /// Predicted.
    double seconds = 0;
  };

  std::vector<Entry> nodes;
  std::vector<Stage> stages;
  /// The predicted time, in which stages overlap, and the part of it that opens the driver and builds kernels.
  double seconds = 0, startup_seconds = 0;
  /// The least memory that the tiles need, and the most that they may take when threads run ahead.
  std::uint64_t least_host_bytes = 0, most_host_bytes = 0, least_device_bytes = 0, most_device_bytes = 0;
  /// Those of planning, as in a Report.
  std::vector<std::string> warnings;
};

}  // namespace kiln
