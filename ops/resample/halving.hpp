#pragma once

#include "ops/resample/mip_grid.hpp"

#include <kiln/engine/op.hpp>

#include <vector>

namespace kiln::resample {

/// Adds levels 1 to `last` of an image, averaged in the format that it is read in.
std::vector<Wire> add_levels(Expansion& node, const Reading& image, int last, Axes axes);

/// Adds one level from 1 on, and stores few of those on the way to it.
Wire add_level(Expansion& node, const Reading& image, int level, Axes axes);

}  // namespace kiln::resample
