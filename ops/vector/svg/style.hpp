#pragma once

#include "ops/vector/raster/drawing.hpp"
#include "ops/vector/svg/css.hpp"
#include "ops/vector/svg/values.hpp"

#include <string>

namespace kiln::svg {

/// What a fill or a stroke is painted with.
struct Ink {
  Colour colour;
  /// It follows the `color` of the element that is painted.
  bool is_current = false;
  float opacity = 1;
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
    std::string clip_path;
  } own;

  /// With the ink's opacity in its alpha.
  Colour colour_of(const Ink& ink) const;
};

/// The style of an element. As in CSS, a value that cannot be read counts for nothing, but there is a warning.
/// A bad transform is an error, like bad geometry.
Style style_of(Element element, const Style& parent, const StyleSheet& sheet, Document& document);

}  // namespace kiln::svg
