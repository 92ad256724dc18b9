#pragma once

#include "ops/vector/path/path.hpp"

#include <string_view>

namespace kiln::contour {

/// Reads SVG path data. Throws Error, with the position, on anything else.
Path parse_path(std::string_view text);

/// Reads an SVG transform list, or `none`. Throws Error, with the position, on anything else.
Affine parse_transform(std::string_view text);

}  // namespace kiln::contour
