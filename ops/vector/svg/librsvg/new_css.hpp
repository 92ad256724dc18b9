#pragma once

#include "ops/vector/path/geometry.hpp"
#include "ops/vector/svg/document.hpp"

#include <string_view>

namespace kiln::svg {

/// What was found while a drawing's styles were worked out.
struct StyleFindings {
  /// In pixels of the natural size.
  double largest_font = 0;
  /// If so, the result holds only for the scale that was given.
  bool has_non_scaling_strokes = false;
  bool defines_variables = false, uses_variables = false, lacks_variables = false;
};

/// librsvg 2.54 ignores CSS variables, `transform-origin` and `vector-effect`. This works out what they mean for each
/// element, and states that in older terms. It throws Error where it cannot.
///
/// `start` is the root, or the element that another drawing uses. `scale` leads from the natural size to the pixels.
StyleFindings write_out_new_css(Document& document, Element start, contour::Point scale);

/// Whether a style sheet has any of those features.
bool has_new_css(std::string_view css);

}  // namespace kiln::svg
