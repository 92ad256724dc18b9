#pragma once

#include "formats/heif/description.hpp"

#include <optional>
#include <vector>

namespace kiln::io::heif {

/// The colour or the alpha of a picture, as rows of HEVC images. A picture that is no grid has one tile.
struct Mosaic {
  /// From left to right, and then downward.
  std::vector<const Item*> tiles;
  std::int64_t columns = 1;
  /// The part of each decoded tile that is used.
  Region window;
  /// How many pixels the tiles decode to.
  std::int64_t coded_pixels = 0;
  Framing framing;
  Coding coding;

  /// Where a tile's window lies among the stored pixels.
  Region place_of(std::int64_t tile) const {
    return {tile % columns * window.width, tile / columns * window.height, 0, window.width, window.height};
  }
};

/// A picture with all that is needed to decode it.
struct Picture {
  Mosaic colour;
  /// It keeps as many pixels as `colour`.
  std::optional<Mosaic> alpha{};
  Alpha kind_of_alpha = Alpha::none;
};

/// Throws Error if the item is damaged, or is made in a way that kiln does not read.
Picture picture_of(const Container& file, const Item& item);

}  // namespace kiln::io::heif
