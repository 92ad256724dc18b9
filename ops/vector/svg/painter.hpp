#pragma once

#include "ops/io/source.hpp"
#include "ops/vector/path/geometry.hpp"

#include <kiln/engine/op.hpp>

#include <functional>

namespace kiln::svg {

/// A drawing that has been read, and can be painted at any size.
struct Painter {
  /// Its natural size, in pixels.
  contour::Point size;
  /// Adds the steps that paint it. The transform, from its natural size to the bounds, only scales and moves. The steps
  /// cost next to nothing unless something reads them.
  std::function<Wire(Expansion& node, const contour::Affine& transform, const Region& bounds)> paint;
};

/// Paints with kiln's rasteriser, which blends in the light of the format. Throws Unsupported if it cannot paint all.
Painter own_painter(const io::Source& source, const Format& format);

/// Paints with librsvg, which blends encoded values whatever the format is.
Painter librsvg_painter(const io::Source& source, const Format& format, const Sandbox& sandbox, const Warn& warn);

}  // namespace kiln::svg
