#pragma once

#include "engine/compute/computation.hpp"
#include "engine/compute/fused_program.hpp"

#include <kiln/engine/area_op.hpp>

#include <memory>
#include <optional>

namespace kiln {

/// One input of an area op: its bounds, its format in memory, the format that the op wants, and its edge rule.
struct AreaInput {
  Region bounds;
  Format stored, wanted;
  Edge edge = Edge::none;
};

/// One output of an area op: its bounds, the format that the op computes, and its format in memory.
struct AreaOutput {
  Region bounds;
  Format computed, stored;
};

/// The description of an area stage: the op, the formats of its inputs and outputs, and any point ops fused after it.
struct AreaWork {
  std::shared_ptr<const AreaOp> op;
  std::vector<AreaInput> inputs;
  std::vector<AreaOutput> outputs;
  /// These six come from the op's AreaLayout.
  bool volumetric = false;
  double work = 1;
  std::size_t device_scratch_bytes = 0, host_scratch_bytes = 0;
  std::array<bool, 3> uncut{};
  Extent block{};
  /// The point ops that the op's one output passes through as it is stored. Their first image is that output, and their
  /// other inputs follow the op's among the computation's inputs.
  std::optional<FusedProgram> points;
};

std::shared_ptr<const Computation> area_computation(AreaWork work);

}  // namespace kiln
