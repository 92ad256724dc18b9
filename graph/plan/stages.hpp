#pragma once

#include "engine/compute/computation.hpp"
#include "graph/plan/steps.hpp"

#include <optional>
#include <vector>

namespace kiln {

enum class StageKind : std::uint8_t { given, read, compute, upload, download, write };

struct StageInput {
  /// None when nothing inside the bounds is read.
  std::optional<Port> from;
  Region bounds;
};

struct StageOutput : StepOutput {
  /// Set when the pixels are outside the render, and so need no tiles allocated.
  std::optional<GivenPixels> given;
  /// Set by `cut_into_tiles`.
  Grid grid;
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

  /// Whether the render is for this stage, rather than for those that read it.
  bool is_goal() const {
    const auto is_given = [](const StageOutput& output) { return output.given.has_value(); };
    return kind == StageKind::write || (kind != StageKind::given && std::ranges::any_of(outputs, is_given));
  }

  /// What a part of the first output reads of an input: see `edge_footprint`.
  Region footprint(std::size_t input, const Region& part) const {
    return computation ? computation->footprint(input, part) : part;
  }
};

/// Each after its inputs.
using Stages = std::vector<Stage>;

}  // namespace kiln
