#pragma once

#include "engine/compute/computation.hpp"
#include "graph/plan/steps.hpp"

#include <map>
#include <optional>
#include <vector>

namespace kiln {

/// A tile on the CPU is small enough to still be in the last cache when the next stage reads it.
inline constexpr double cpu_tile_bytes = 4 << 20;
/// One that crosses the bus is large enough to fill a GPU, and small enough that transfers and kernels overlap.
inline constexpr double streamed_device_tile_bytes = 16 << 20;

enum class StageKind : std::uint8_t { external, read, compute, upload, download, write };

struct StageInput {
  /// None when nothing inside the bounds is read.
  std::optional<Port> from;
  Region bounds;
};

struct StageOutput : StepOutput {
  /// Set when the pixels are outside the render, and so need no tiles allocated.
  std::optional<ExternalPixels> external;
  /// Set by `cut_into_tiles`.
  Grid grid;
  /// Its tiles wait in a temporary file rather than in memory.
  bool spills = false;
};

/// Steps that run as one, and whose output is stored as a grid of tiles in one place.
struct Stage {
  StageKind kind = StageKind::compute;
  std::vector<StageInput> inputs;
  std::vector<StageOutput> outputs;
  /// Where the output is.
  bool on_device = false;
  /// The nodes that it works for, in order.
  std::vector<std::size_t> nodes;

  std::shared_ptr<const Computation> computation;
  ReadStep read;
  WriteStep write;
  /// See `Step::is_conversion`.
  bool is_conversion = false;

  /// Of a source in the caller's memory.
  std::vector<SourceChange> changes;
  /// By their place in the grid, the tiles of each output that come from the cache.
  std::map<std::size_t, std::vector<Tile>> cached;
  /// A file that is read for the cache's sake, further than this render needs.
  bool reads_to_end = false;

  bool is_cacheable() const {
    const auto is_kept = [](const StageOutput& output) {
      return output.key != 0 && !output.external && !output.spills;
    };
    return kind != StageKind::write && std::ranges::all_of(outputs, is_kept);
  }

  /// Whether the render is for this stage, rather than for those that read it.
  bool is_goal() const {
    const auto is_external = [](const StageOutput& output) { return output.external.has_value(); };
    return kind == StageKind::write || reads_to_end ||
           (kind != StageKind::external && std::ranges::any_of(outputs, is_external));
  }

  /// What a part of the first output reads of an input: see `edge_footprint`.
  Region footprint(std::size_t input, const Region& part) const {
    return computation ? computation->footprint(input, part) : part;
  }
};

/// Each after its inputs.
using Stages = std::vector<Stage>;

}  // namespace kiln
