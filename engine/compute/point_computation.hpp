#pragma once

#include "engine/compute/computation.hpp"
#include "engine/compute/fused_program.hpp"

#include <memory>

namespace kiln {

/// Fused point ops.
std::shared_ptr<const Computation> point_computation(FusedProgram program);

/// Copies pixels from inside an input's bounds, and converts them if the formats differ.
std::shared_ptr<const Computation> copy_computation(const Format& from, const Format& to, const Region& input_bounds);

}  // namespace kiln
