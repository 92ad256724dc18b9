#pragma once

#include "engine/compute/computation.hpp"

#include <kiln/engine/area_op.hpp>

#include <memory>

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

/// An area op with the conversions on either side of it. The traits come from the op's AreaLayout, so their `work` is
/// per sample, not per pixel.
std::shared_ptr<const Computation> area_computation(std::shared_ptr<const AreaOp> op, std::vector<AreaInput> inputs,
                                                    std::vector<AreaOutput> outputs, const Computation::Traits& traits);

}  // namespace kiln
