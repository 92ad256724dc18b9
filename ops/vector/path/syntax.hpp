#pragma once

#include "ops/vector/path/path.hpp"

#include <string_view>

namespace kiln::contour {

/// Reads SVG path data. Throws Error, with the position, on anything else.
Path parse_path(std::string_view text);

/// A 3x3 matrix. Only GEGL's `matrix()` of nine numbers can have another last row.
struct TransformItem {
  Affine top;
  std::array<double, 3> last{0, 0, 1};
};

/// Reads an SVG transform list, or `none`. Throws Error, with the position, on anything else.
std::vector<TransformItem> parse_transform_list(std::string_view text);

/// The product of such a list. Throws Error on perspective too.
Affine parse_transform(std::string_view text);

}  // namespace kiln::contour
