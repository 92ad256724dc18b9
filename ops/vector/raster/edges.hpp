#pragma once

#include <cstdint>

namespace kiln::contour {

/// Pixels along the side of a tile. A row of tiles is a band, and both lie on a grid fixed to absolute coordinates.
inline constexpr int tile_side = 16;

/// Positions are whole numbers of steps, so what enters a row and what leaves it cancel exactly. A float holds any
/// position within a tile.
inline constexpr int steps_per_pixel = 1 << 20;
inline constexpr int steps_per_tile = tile_side * steps_per_pixel;

/// The band or the column of tiles in which a position lies.
inline int tile_at(std::int64_t steps) {
  constexpr int shift = 24;
  static_assert(1 << shift == steps_per_tile);
  return static_cast<int>(steps >> shift);  // NOLINT(hicpp-signed-bitwise): negative positions round down.
}

inline float in_pixels(int steps) { return static_cast<float>(steps) / steps_per_pixel; }

/// A point in steps from the corner of its tile.
struct TilePoint {
  int x = 0, y = 0;

  friend bool operator==(const TilePoint&, const TilePoint&) = default;
};

/// A line within a tile, which adds `winding` to the winding number of every point to its right.
/// Level lines add nothing, and are left out.
struct WindingEdge {
  /// In pixels.
  double x_top = 0, x_bottom = 0;
  /// In steps, with top < bottom.
  int top = 0, bottom = 0;
  int winding = 0;

  double x_at(int y) const {
    if (y == top) return x_top;
    return y == bottom ? x_bottom : x_top + (x_bottom - x_top) * (y - top) / (bottom - top);
  }
};

/// A part of a shape's boundary within a tile, in pixels from the tile's corner. It starts at (x, from), and has the
/// shape on its right if it runs down, or on its left if it runs up.
struct TileEdge {
  float x, slope, from, to;

  friend bool operator==(const TileEdge&, const TileEdge&) = default;
};

/// The boundary of a tile that is wholly covered.
inline constexpr TileEdge whole_side{0, 0, 0, tile_side};

}  // namespace kiln::contour
