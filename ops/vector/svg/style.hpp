#pragma once

#include "ops/vector/raster/drawing.hpp"
#include "ops/vector/svg/css.hpp"
#include "ops/vector/svg/values.hpp"

namespace kiln::svg {

/// What a fill or a stroke is painted with.
struct Ink {
  Colour colour;
  /// It follows the `color` of the element that is painted.
  bool is_current = false;
  float opacity = 1;
  /// A gradient or a pattern, in whose place the colour is painted if it cannot be.
  Element server{};
};

/// The properties of an element.
struct Style {
  Ink fill, stroke{{0, 0, 0, 0}};
  Colour colour;
  contour::FillRule fill_rule = contour::FillRule::nonzero, clip_rule = contour::FillRule::nonzero;
  contour::Pen pen;
  bool stroke_first = false, visible = true;
  Measures measures;

  /// Those that its children do not inherit.
  struct Own {
    bool displayed = true, overflows = false;
    float opacity = 1;
    contour::Affine transform;
    contour::Point transform_origin;
    Element clip_path;
    /// For a `stop` of a gradient.
    Ink stop;
  } own;

  /// With the ink's opacity in its alpha.
  Colour colour_of(const Ink& ink) const;
};

/// The style of an element. Throws Unsupported unless every property is either understood or known to change nothing.
Style style_of(Element element, const Style& parent, const StyleSheet& sheet, Document& document);

}  // namespace kiln::svg
