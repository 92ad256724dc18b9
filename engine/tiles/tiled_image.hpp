#pragma once

#include "engine/tiles/grid.hpp"

#include <kiln/engine/view.hpp>

#include <memory>
#include <span>

namespace kiln {

/// Kernels count the pixels of a tile in 32 bits.
inline constexpr std::int64_t most_device_tile_pixels = std::int64_t{1} << 32;

/// A box of pixels that is written once and then only read.
struct Tile {
  /// On a device the pixels are packed, and `data` is null.
  Pixels pixels;
  /// Host memory, or the handle of a device buffer. Null for the caller's own memory.
  std::shared_ptr<void> memory;

  std::uint64_t bytes() const { return pixels.region.pixels() * pixels.format.pixel_bytes(); }
};

/// A view of an image as a grid of tiles. Only the tiles that its reader said it needs are sure to exist.
struct TiledImage {
  Region bounds;
  /// Null when the reader needs nothing from inside the bounds.
  const Grid* grid = nullptr;
  /// The grid's tiles, from the index `first_tile` on.
  std::span<const Tile> tiles;
  std::size_t first_tile = 0;

  const Tile& tile(std::size_t index) const { return tiles[index - first_tile]; }
  const Tile& tile_at(std::int64_t x, std::int64_t y, std::int64_t z) const { return tile(grid->index_at(x, y, z)); }

  /// The one tile that holds all of a box, if there is one.
  const Tile* tile_around(const Region& box) const {
    if (box.empty() || !bounds.contains(box)) return nullptr;
    const Tile& corner = tile_at(box.x, box.y, box.z);
    return corner.pixels.region.contains(box) ? &corner : nullptr;
  }

  /// Calls `visit(tile, part)` for each tile's part of a box inside the bounds.
  template <class Visit>
  void for_each_part(const Region& box, const Visit& visit) const {
    if (box.empty()) return;
    grid->for_each_tile(box, [&](std::size_t i) { visit(tile(i), intersection(tile(i).pixels.region, box)); });
  }
};

class Pool;

/// Packed, uninitialised pixels from a pool of host memory.
Tile host_tile(Pool& pool, const Region& region, const Format& format);

/// Copies samples between views of one format and size, on all threads if there are many.
void copy_pixels(const ConstPixels& from, const Pixels& to);

/// Whether the rows and slices of a view follow each other in memory with no gaps.
bool is_packed(const ConstPixels& pixels);

}  // namespace kiln
