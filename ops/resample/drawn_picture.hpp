#pragma once

#include "ops/resample/axis_weights.hpp"

#include <kiln/engine/op.hpp>

#include <functional>

namespace kiln::resample {

/// The recipe of a drawing. With it an op that resizes has the drawing painted at the new size, and moves no pixels.
struct DrawnPicture {
  /// In pixels, before the bounds were rounded up.
  double width = 0, height = 0;
  /// Paints the part that the windows show, so that it fills their outputs.
  std::function<Wire(Expansion& node, const AxisWindow& across, const AxisWindow& down)> paint;
};

}  // namespace kiln::resample
