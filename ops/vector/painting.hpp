#pragma once

#include "ops/vector/raster/drawing.hpp"

#include <kiln/engine/op.hpp>

// What the ops that paint one path have in common.

namespace kiln::contour {

inline constexpr Param paint_opacity_param{.name = "opacity",
                                           .initial = 1,
                                           .min = -2,
                                           .max = 2,
                                           .example = 0.6,
                                           .doc = "Multiplies the colour's alpha, which is then kept within 0 to 1."};

/// The pixels that a box touches, as far as pixels go.
Region pixels_touched(const Box& box);

/// Adds a step that paints a shape with the node's `color` and `opacity`, over its input if it has one. The result has
/// the input's channels, or as many more as the colour and the bounds need. Nothing is painted outside `painted`.
Wire add_painting(Expansion& node, const Shape& shape, const Region& painted, const Region& bounds, Light light);

}  // namespace kiln::contour
