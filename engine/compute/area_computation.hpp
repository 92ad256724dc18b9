#pragma once

#include "engine/compute/computation.hpp"

#include <kiln/engine/area_op.hpp>

#include <memory>

namespace kiln {

struct AreaInput {
  Region bounds;
  Format stored, wanted;
  Edge edge = Edge::none;
};

struct AreaOutput {
  Region bounds;
  Format computed, stored;
};

/// An area op with the conversions on either side of it.
std::shared_ptr<const Computation> area_computation(std::shared_ptr<const AreaOp> op, std::vector<AreaInput> inputs,
                                                    std::vector<AreaOutput> outputs, bool volumetric, double work);

}  // namespace kiln
