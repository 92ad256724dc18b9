#pragma once

#include "ops/vector/raster/edges.hpp"

#include <kiln/engine/region.hpp>

#include <cstdint>

namespace kiln::contour {

/// The least region of whole squares of this side around another.
inline Region rounded_out(const Region& region, std::int64_t side) {
  if (region.empty()) return {};
  const auto down = [&](std::int64_t at) { return at - (at % side + side) % side; };
  const std::int64_t x = down(region.x), y = down(region.y);
  return {x, y, 0, down(region.right() - 1) + side - x, down(region.bottom() - 1) + side - y};
}

/// A rectangle of tiles, counted from the corner of a window.
struct TileBox {
  int first_column = 0, first_band = 0, end_column = 0, end_band = 0;

  /// The tiles of a window that a region touches.
  static TileBox around(const Region& region, const Region& window) {
    const Region tiles = intersection(rounded_out(region, tile_side), window);
    if (tiles.empty()) return {};
    const auto count = [](std::int64_t pixels) { return static_cast<int>(pixels / tile_side); };
    return {count(tiles.x - window.x), count(tiles.y - window.y), count(tiles.right() - window.x),
            count(tiles.bottom() - window.y)};
  }
  static TileBox all_of(const Region& window) { return around(window, window); }

  int columns() const { return end_column - first_column; }
  int bands() const { return end_band - first_band; }
  bool empty() const { return columns() <= 0 || bands() <= 0; }
};

}  // namespace kiln::contour
