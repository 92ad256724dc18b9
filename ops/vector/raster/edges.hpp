#pragma once

#include <array>
#include <cstdint>
#include <span>

namespace kiln::contour {

/// Pixels along the side of a tile. A row of tiles is a band, and both lie on a grid fixed to absolute coordinates.
inline constexpr int tile_side = 16;

/// Heights are whole numbers of steps, so what enters a row and what leaves it cancel exactly. A float holds any
/// height within a band.
inline constexpr int steps_per_pixel = 1 << 20;
inline constexpr int steps_per_band = tile_side * steps_per_pixel;

/// A line within a band, which adds `winding` to the winding number of every point to its right.
/// Level lines add nothing, and are left out.
struct BandEdge {
  /// In pixels.
  double x_top = 0, x_bottom = 0;
  /// In steps, with top < bottom.
  int top = 0, bottom = 0;
  int winding = 0;

  double x_at(int y) const { return y == bottom ? x_bottom : x_top + (x_bottom - x_top) * (y - top) / (bottom - top); }
};

/// A part of a shape's boundary within a tile, in pixels from the tile's corner. It starts at (x, from), and has the
/// shape on its right if it runs down, or on its left if it runs up.
struct TileEdge {
  float x = 0, slope = 0, from = 0, to = 0;
};

/// Areas are integers, so that their sum does not depend on its order. On the way it may wrap around.
inline constexpr float whole_pixel = 1 << 30;

/// For each pixel of a tile, how much more of it is covered than of the one before. Rows have some cells to spare.
using Cells = std::array<std::array<std::uint32_t, tile_side + 4>, tile_side>;

/// Adds the area and cover of some edges to the rows from `top` up to `bottom`.
void accumulate(std::span<const TileEdge> edges, int top, int bottom, Cells& cells);

/// The covered fraction of each pixel of a tile, by rows.
using Coverage = std::array<std::array<double, tile_side>, tile_side>;

}  // namespace kiln::contour
