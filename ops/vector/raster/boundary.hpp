#pragma once

#include "ops/vector/raster/strands.hpp"
#include "ops/vector/raster/sweep.hpp"
#include "ops/vector/raster/tracer.hpp"

#include <span>
#include <vector>

namespace kiln::contour {

/// Reduces the contours within a tile to the boundary of their interior, by the quickest method that suits them.
/// Its results last until its next call.
class BoundaryFinder {
public:
  /// Appends a boundary that has at most one edge for each pixel.
  void add_boundary(const TileContours& tile, Interior interior, std::vector<TileEdge>& boundary);
  void add_boundary(std::span<const WindingEdge> edges, Interior interior, std::vector<TileEdge>& boundary);

  /// The boundary itself, to be joined with others. Throws Error if the contours are too tangled for that.
  std::span<const WindingEdge> exact_boundary(const TileContours& tile, Interior interior);

private:
  std::span<const WindingEdge> edges_of(const TileContours& tile);

  Tracer tracer_;
  Sweep sweep_;
  std::vector<WindingEdge> edges_;
};

}  // namespace kiln::contour
