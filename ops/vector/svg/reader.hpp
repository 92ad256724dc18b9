#pragma once

#include "ops/vector/raster/drawing.hpp"

#include <kiln/engine/error.hpp>
#include <kiln/engine/format.hpp>

#include <filesystem>

namespace kiln::svg {

/// A drawing at its natural size.
struct Page {
  contour::Drawing drawing;
  /// In pixels, from the origin.
  contour::Point size;
};

/// Reads an SVG file, with its paints in a premultiplied RGBA format. Errors and warnings give the line.
Page read_page(const std::filesystem::path& file, const Format& format, const Warn& warn);

}  // namespace kiln::svg
