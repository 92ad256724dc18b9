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

/// A stroke of this width or less draws nothing, as in GEGL.
inline constexpr double finest_pen = 0.1;

/// The pixels that a box touches, as far as pixels go.
Region pixels_touched(const Box& box);

/// GEGL's bounds for a stroke. They are truncated, and have `spare` pixels more at the right and the bottom.
Region gegl_bounds(const Box& path, double width, double spare);

/// The bounds that also hold the node's input, if it has one.
Region joined_with_input(const Expansion& node, Region bounds);

Paint paint_of(const Colour& colour, double opacity, const Format& format);

/// Describes the result of painting a colour over an input, or on transparency. It is premultiplied, and has the
/// input's channels, or as many more as the colour and the bounds need.
ImageInfo canvas_for(const std::optional<Wire>& input, const Colour& colour, const Region& bounds, Light light);

struct Painting {
  Shape shape;
  Colour colour;
  double opacity = 1;
  /// Nothing is painted outside it.
  Region painted;
  /// Those of the result.
  Region bounds;
  Light light = Light::linear;
};

/// Adds a step that paints a shape, over the node's input if it has one.
Wire add_painting(Expansion& node, const Painting& painting);

}  // namespace kiln::contour
