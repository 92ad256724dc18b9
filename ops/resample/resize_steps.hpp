#pragma once

#include "ops/resample/axis_weights.hpp"

#include <kiln/engine/op.hpp>

namespace kiln::resample {

/// Adds the steps that resize a window on each slice of an image. The result starts at the image's corner.
///
/// A moderate reduction is one step. It resizes the columns first, which suits vectors best, and then the few rows that
/// are left, while they are in the cache.
///
/// Otherwise rows are resized first and in a step of their own. Each then needs no other row, and what the columns need
/// is already narrow, so even the greatest reduction holds only a few rows' worth of its input.
Wire add_resizing(Expansion& node, const Wire& image, const AxisWindow& across, const AxisWindow& down, Filter filter);

}  // namespace kiln::resample
