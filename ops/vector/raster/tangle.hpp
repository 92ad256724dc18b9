#pragma once

#include "ops/vector/raster/coverage.hpp"
#include "ops/vector/raster/drawing.hpp"

#include <span>

namespace kiln::contour {

/// The coverage of a tile whose edges cross too often to be swept, from 65536 points in each pixel.
/// The time grows with the length of the edges, and not with their crossings.
Coverage sample_tangle(std::span<const WindingEdge> edges, Interior interior);

}  // namespace kiln::contour
