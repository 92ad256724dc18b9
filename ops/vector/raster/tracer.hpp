#pragma once

#include "ops/vector/raster/drawing.hpp"
#include "ops/vector/raster/strands.hpp"

#include <vector>

namespace kiln::contour {

/// Finds the true boundary within a tile whose contours turn only a few times, as in most tiles.
///
/// It finds where edges cross, in exact arithmetic. It then follows each strand from the side of the tile, where the
/// winding number beside the strand is known. That number changes only at a crossing.
class Tracer {
public:
  /// Appends the boundary. It appends nothing and returns false if there are many turns, if edges touch without
  /// crossing, or if a contour lies wholly within the tile.
  bool trace(const TileContours& tile, Interior interior, std::vector<TileEdge>& boundary);

private:
  /// How far around the tile the ends of a strand lie, clockwise from the top left corner.
  struct Ends {
    int entry = 0, exit = 0;
  };
  /// A part of a strand that never turns between up and down. Its points go from `top` to `bottom` by steps of 1 or -1.
  struct Chain {
    int top = 0, bottom = 0, step = 0;
    /// The corners of the box around it.
    TilePoint low, high;
  };
  /// A place where an edge is crossed. An edge is known by its first point.
  struct Crossing {
    std::uint32_t edge = 0;
    /// What it adds to the winding numbers beside the edge.
    int change = 0;
    double share_of_edge = 0;
    TilePoint at;
  };

  // These return false if the tile cannot be traced.
  bool find_ends(const TileContours& tile);
  bool find_chains(const TileContours& tile);
  bool find_crossings(std::span<const TilePoint> points);
  bool cross_chains(std::span<const TilePoint> points, const Chain& one, const Chain& other);
  bool cross_edges(std::span<const TilePoint> points, std::uint32_t one, std::uint32_t other);

  void add_strand(const TileContours& tile, std::size_t index, Interior interior, std::vector<TileEdge>& boundary);
  void add_side(bool inside_at_top, std::vector<TileEdge>& boundary);

  std::vector<Ends> ends_;
  std::vector<Chain> chains_;
  std::vector<Crossing> crossings_;
  /// The heights at which the boundary meets the tile's left side.
  std::vector<int> side_heights_;
};

}  // namespace kiln::contour
