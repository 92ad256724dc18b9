#pragma once

#include <pango/pango.h>
#include <kiln/engine/error.hpp>

#include <string>

namespace kiln::lettering {

struct LayoutPath {
  /// All the glyphs, as SVG path data in Pango units. It is empty if they have no ink.
  std::string data;
  /// Of all the lines, in pixels.
  int height = 0;
};

/// Stacks the lines so that each baseline lies between two rows of pixels. A character that cannot be drawn becomes a
/// box, with a warning. Throws Error if the layout is too large for Pango's coordinates.
LayoutPath path_of_layout(PangoLayout* layout, const Warn& warn);

}  // namespace kiln::lettering
