#pragma once

#include "engine/compute/fused_program.hpp"
#include "graph/plan/steps.hpp"

namespace kiln {

/// A group of point steps as one program, with the outputs of other steps that it reads.
struct FusedPoints {
  /// An image from outside the group, and the region of it that the group may read.
  struct Input {
    Port from;
    Region read;
  };

  FusedProgram program;
  /// In the order of the program's inputs. The output of the area step before it is left out.
  std::vector<Input> inputs;
  /// Whether it only copies its one input, with at most one conversion.
  bool only_converts = false;
};

/// Fuses some point steps, given in order. Only the output of the last step is stored. If `area` is set, the program's
/// first image is the floats that this step computes.
FusedPoints fuse_points(const Steps& steps, std::span<const std::size_t> members, std::optional<std::size_t> area);

}  // namespace kiln
