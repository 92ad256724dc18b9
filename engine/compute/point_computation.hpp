#pragma once

#include "engine/compute/computation.hpp"
#include "engine/pixels/program.hpp"

#include <memory>

namespace kiln {

/// What a point op asks of an input with these bounds: the same pixels, except that a picture repeats along z.
Region point_needs(Region output, const Region& bounds);

/// Fused point ops. The program masks whatever it reads outside these bounds of its inputs.
std::shared_ptr<const Computation> point_computation(PixelProgram program, std::vector<Region> input_bounds);

/// A copy, from inside an input's bounds, that at most changes the format.
std::shared_ptr<const Computation> copy_computation(const Format& from, const Format& to, const Region& input_bounds);

}  // namespace kiln
