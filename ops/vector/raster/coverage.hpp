#pragma once

#include "ops/vector/raster/edges.hpp"

#include <kiln/engine/simd.hpp>

#include <array>
#include <span>

namespace kiln::contour {

/// The covered fraction of each pixel of a tile, by rows.
using Coverage = std::array<std::array<float, tile_side>, tile_side>;

/// Fills the rows from `top` up to `bottom` with the coverage within a boundary.
void find_coverage(std::span<const TileEdge> boundary, int top, int bottom, Simd simd, Coverage& coverage);

}  // namespace kiln::contour
