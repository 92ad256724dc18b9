#pragma once

#include <pango/pango.h>

#include <optional>
#include <string>

// Glyphs as SVG path data in Pango units. Each path is relative to the current point, which is the glyph's origin.
// All of them wind the same way, so glyphs that overlap join under the nonzero rule.

namespace kiln::lettering {

/// It is empty for a glyph without ink, and there is none for a glyph that is only a picture, as a colour emoji is.
std::optional<std::string> path_of_glyph(PangoFont* font, PangoGlyph glyph);

/// The hollow box that stands for a glyph that cannot be drawn.
std::string path_of_box(int advance, int em);

}  // namespace kiln::lettering
