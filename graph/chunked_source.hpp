#pragma once

#include "engine/tiles/tiled_image.hpp"

#include <span>
#include <vector>

namespace kiln {

/// An image that the caller holds in separate parts. It is presented as a grid of tiles, each of which is a view into
/// one part, or into zeros where there is no part.
class ChunkedSource {
public:
  /// Throws Error if a part does not suit the image, or they cut it too finely.
  ChunkedSource(const Region& bounds, const Format& format, std::span<const ConstPixels> parts);

  const Grid& grid() const { return grid_; }
  const std::vector<Tile>& tiles() const { return tiles_; }
  /// A view of zeros with the image's bounds. All its rows are the same memory.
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
