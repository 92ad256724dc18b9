#pragma once

#include "ops/vector/raster/drawing.hpp"

#include <kiln/engine/error.hpp>
#include <kiln/engine/format.hpp>
#include <kiln/support/byte_source.hpp>

namespace kiln::svg {

struct Page {
  contour::Drawing drawing;
  /// In pixels, from the origin.
  contour::Point size;

  /// Moves and stretches the drawing.
  void transform(const contour::Affine& by);
};

/// Reads an SVG file at its natural size, with its paints in a premultiplied RGBA format.
/// Throws Unsupported unless it is sure to have read all that the drawing shows. Errors give the line.
Page read_page(const std::shared_ptr<ByteSource>& file, const Format& format);

}  // namespace kiln::svg
