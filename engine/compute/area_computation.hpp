#pragma once

#include "engine/compute/fused_program.hpp"
#include "engine/compute/job_computation.hpp"

#include <kiln/engine/area_op.hpp>

#include <memory>
#include <optional>

namespace kiln {

/// One output of an area op: its bounds, the format that the op computes, and its format in memory.
struct AreaOutput {
  Region bounds;
  Format computed, stored;
};

/// The description of an area stage: the op, the formats of its inputs and outputs, and any point ops fused after it.
struct AreaWork {
  std::shared_ptr<const AreaOp> op;
  JobLayout jobs;
  std::vector<AreaInput> inputs;
  std::vector<AreaOutput> outputs;
  /// The point ops that the op's one output passes through as it is stored. Their first image is that output, and their
  /// other inputs follow the op's among the computation's inputs.
  std::optional<FusedProgram> points;
};

std::shared_ptr<const Computation> area_computation(AreaWork work);

}  // namespace kiln
