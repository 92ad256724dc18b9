#pragma once

#include "ops/resample/mip_grid.hpp"

#include <kiln/engine/op.hpp>

namespace kiln::resample {

/// Adds the next level of an image, in which each pixel is the commonest of those that it stands for, bit for bit.
Wire add_halving_by_mode(Expansion& node, const Wire& image, Axes axes);

}  // namespace kiln::resample
