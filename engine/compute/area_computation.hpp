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

/// An area op with the conversions on either side of it. The traits are those of its layout, with work per sample.
std::shared_ptr<const Computation> area_computation(std::shared_ptr<const AreaOp> op, std::vector<AreaInput> inputs,
                                                    std::vector<AreaOutput> outputs, const Computation::Traits& traits);

}  // namespace kiln
