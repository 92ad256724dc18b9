#pragma once

#include "ops/vector/raster/drawing.hpp"
#include "ops/vector/svg/css.hpp"
#include "ops/vector/svg/values.hpp"
#include "ops/vector/svg/variables.hpp"

#include <functional>
#include <memory>
#include <vector>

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
  std::shared_ptr<const Variables> variables;

  /// Those that its children do not inherit.
  struct Own {
    bool displayed = true, overflows = false;
    float opacity = 1;
    contour::Affine transform;
    /// The origin of the transform is a length plus a share of a box, which is the shape's or else the viewport.
    struct {
      contour::Point length, share;
    } origin;
    bool origin_in_shape = false;
    Element clip_path;
    /// For a `stop` of a gradient.
    Ink stop;

    contour::Affine transform_about(const contour::Box& box) const;
  } own;

  /// With the ink's opacity in its alpha.
  Colour colour_of(const Ink& ink) const;
  bool is_seen(const Ink& ink) const { return !ink.server.empty() || colour_of(ink).a > 0; }
};

/// The style that an element has by these declarations, whose variables have been substituted. `pass_over` is shown
/// each one that is neither understood nor known to change nothing.
Style style_from(std::vector<Declaration> declarations, const Style& parent, Element element, Document& document,
                 const std::function<void(const Declaration&)>& pass_over);

/// The style of an element. Throws Unsupported unless every property is either understood or known to change nothing.
Style style_of(Element element, const Style& parent, const StyleSheet& sheet, Document& document);

}  // namespace kiln::svg
