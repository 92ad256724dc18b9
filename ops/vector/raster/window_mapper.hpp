#pragma once

#include "ops/vector/raster/drawing_outlines.hpp"
#include "ops/vector/raster/tile_map.hpp"

#include <memory>
#include <optional>
#include <vector>

namespace kiln::contour {

/// Sorts what a drawing has within a window of whole tiles into those tiles. It does so at once, on all threads, unless
/// there are so many small marks that the map would take far more memory than the drawing. Parts of the window are then
/// mapped on demand. A tile's layers are the same either way.
class WindowMapper {
public:
  /// The ramps must outlive it. Throws Error if the outlines would take gigabytes.
  WindowMapper(std::shared_ptr<const Drawing> drawing, const Ramps& ramps, const Region& window);

  /// Null if it maps on demand.
  const TileMap* whole() const { return whole_ ? &*whole_ : nullptr; }

  // The rest is for a window that is mapped on demand.

  std::size_t deferred_marks() const { return outlines_->deferred_marks(); }
  /// Cuts a region into parts whose maps take a few MB each, or else into single tiles.
  std::vector<Region> parts_of(const Region& region) const;
  /// A map that is good only for this part.
  TileMap map(const Region& part) const;

  /// How many deferred marks a part may have in all its bands.
  static constexpr std::size_t marks_per_part = 8192;

private:
  void add_parts(const Region& region, std::vector<Region>& parts) const;
  bool is_crowded(const TileBox& tiles) const;

  std::shared_ptr<const Drawing> drawing_;
  const Ramps& ramps_;
  std::unique_ptr<const DrawingOutlines> outlines_;
  std::optional<TileMap> whole_;
};

}  // namespace kiln::contour
