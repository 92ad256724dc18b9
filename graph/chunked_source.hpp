#pragma once

#include "engine/tiles/tiled_image.hpp"

#include <span>
#include <vector>

namespace kiln {

/// An image that the caller holds in parts, as a grid whose every tile is a view into one of them, or of zeros.
class ChunkedSource {
public:
  /// Throws Error if a part does not suit the image, or they cut it too finely.
  ChunkedSource(const Region& bounds, const Format& format, std::span<const ConstPixels> parts);

  const Grid& grid() const { return grid_; }
  const std::vector<Tile>& tiles() const { return tiles_; }
  /// All of the image as zeros: each of its rows is the same memory.
  const Pixels& blank() const { return blank_; }
  bool has_gaps() const { return has_gaps_; }

private:
  std::shared_ptr<void> zero_row_;
  Pixels blank_;
  Grid grid_;
  std::vector<Tile> tiles_;
  bool has_gaps_ = false;
};

}  // namespace kiln
