#pragma once

#include "engine/compute/computation.hpp"
#include "engine/pixels/program.hpp"

#include <memory>

namespace kiln {

/// The region that a point op reads of an input with these bounds: the same pixels, except that a picture repeats along
/// z.
Region point_needs(Region output, const Region& bounds);

/// Fused point ops. The program itself must discard whatever it reads outside the bounds of its inputs.
std::shared_ptr<const Computation> point_computation(PixelProgram program, std::vector<Region> input_bounds);

/// Copies pixels from inside an input's bounds, and converts them if the formats differ.
std::shared_ptr<const Computation> copy_computation(const Format& from, const Format& to, const Region& input_bounds);

}  // namespace kiln
