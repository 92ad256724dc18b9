#pragma once

#include "engine/compute/computation.hpp"
#include "graph/plan/steps.hpp"

#include <map>
#include <optional>
#include <vector>

namespace kiln {

/// A tile on the CPU is small enough to still be in the last cache when the next stage reads it.
inline constexpr double cpu_tile_bytes = 4 << 20;
/// A tile that is uploaded or downloaded is large enough to fill a GPU, and small enough that transfers and kernels
/// overlap.
inline constexpr double streamed_device_tile_bytes = 16 << 20;

/// What a stage does. An `external` stage does no work, and stands for pixels that the caller holds.
/// A `reduce` stage folds tiles into one buffer or Accumulator, which the stage after it turns into a reduction's
/// result. Its output describes the image that it reads. The first tile of that output holds the state, and the others
/// nothing. A `values` stage has one tile, and gives a table to the report and perhaps to a writer.
enum class StageKind : std::uint8_t { external, read, compute, reduce, upload, download, write, values };

/// An image that a stage reads: the output that holds it, and its bounds.
struct StageInput {
  /// None when nothing inside the bounds is read.
  std::optional<Port> from;
  Region bounds;
};

/// An image that a stage makes, with the way in which it is stored.
struct StageOutput : StepOutput {
  /// Set when the pixels are in the caller's memory, so that no tiles need be allocated.
  std::optional<ExternalPixels> external;
  /// Set by `cut_into_tiles`.
  Grid grid;
  /// Whether its tiles are kept in a temporary file rather than in memory.
  bool spills = false;
};

/// One or more fused steps, or a transfer. Its outputs are stored as grids of tiles, all on the host or all on the
/// device.
struct Stage {
  StageKind kind = StageKind::compute;
  std::vector<StageInput> inputs;
  std::vector<StageOutput> outputs;
  /// Whether its outputs are on the device.
  bool on_device = false;
  /// The nodes of the graph whose work it does, in order.
  std::vector<std::size_t> nodes;

  /// At most one of these four is set, according to the kind. Compute and reduce stages have a computation.
  std::shared_ptr<const Computation> computation;
  ReadStep read;
  WriteStep write;
  ValuesStep values;
  /// See `Step::is_conversion`.
  bool is_conversion = false;
  /// These two are as in Step. A download has them from the stage that it reads.
  std::size_t sweep = 0;
  bool waits_on_host = false;

  /// Whether its tiles are larger than usual, so as to gather its inputs less often. Set by `cut_into_tiles`.
  bool has_grown_tiles = false;
  /// The working memory of each tile. It is empty unless `Computation::Traits::reads_areas`. Set by
  /// `count_working_memory`.
  std::vector<WorkingMemory> working_memory;

  /// For an external stage, the parts that the caller has rewritten.
  std::vector<SourceChange> changes;
  /// The tiles that come from the cache, by their index in the grid. Each entry has a tile for every output.
  std::map<std::size_t, std::vector<Tile>> cached;
  /// Whether it reads its file to the end, further than this render needs, so that the cache gets all of it.
  bool reads_to_end = false;

  bool is_cacheable() const {
    const auto is_kept = [](const StageOutput& output) {
      return output.key != 0 && !output.external && !output.spills;
    };
    return kind != StageKind::write && std::ranges::all_of(outputs, is_kept);
  }

  /// Whether the stage runs for its own sake, rather than because another stage reads it.
  bool is_goal() const {
    const auto is_external = [](const StageOutput& output) { return output.external.has_value(); };
    return kind == StageKind::write || kind == StageKind::values || reads_to_end ||
           (kind != StageKind::external && std::ranges::any_of(outputs, is_external));
  }

  /// The box of an input that a part of the first output reads: see `edge_footprint`.
  Region footprint(std::size_t input, const Region& part) const {
    return computation ? computation->footprint(input, part) : part;
  }
};

/// The stages of a plan. Each comes after those that it reads.
using Stages = std::vector<Stage>;

/// Whether a plan works on the device, and has no pixels on the host. Summaries and values are no pixels.
inline bool is_wholly_on_device(const Stages& stages) {
  return std::ranges::any_of(stages, &Stage::on_device) && std::ranges::all_of(stages, [](const Stage& stage) {
           return stage.on_device || (stage.outputs.front().is_object && stage.kind != StageKind::reduce);
         });
}

}  // namespace kiln
