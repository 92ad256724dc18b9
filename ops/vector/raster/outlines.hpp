#pragma once

#include "ops/vector/raster/drawing.hpp"
#include "ops/vector/raster/edges.hpp"

#include <kiln/engine/region.hpp>

#include <cstdint>
#include <span>
#include <vector>

namespace kiln::contour {

/// The straight lines around some shapes, clipped to a window and indexed by the bands that they pass.
class Outlines {
public:
  /// Throws Error if they would take many gigabytes.
  Outlines(std::span<const Shape* const> shapes, const Region& window);

  /// In order, the shapes that may cover a part of a band.
  std::vector<std::size_t> shapes_in(std::size_t band) const;

  /// The edges that a shape has in a band, with x counted from the window's side.
  std::vector<BandEdge> edges_in(std::size_t band, std::size_t shape) const;

private:
  /// Like a BandEdge, from the corner of the window.
  struct Line {
    double x_top, x_bottom;
    std::int64_t top, bottom;
    int winding;
  };
  struct Entry {
    std::uint32_t shape, line;
  };

  static std::vector<Line> lines_around(const Shape& shape, const Region& window);
  void refuse_if_too_long() const;

  std::vector<std::vector<Line>> lines_;
  std::vector<std::vector<Entry>> bands_;
};

}  // namespace kiln::contour
