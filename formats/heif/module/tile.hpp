#pragma once

#include "formats/heif/canvas.hpp"

#include <memory>

struct heif_image;

namespace kiln::io::heif {

/// One HEVC image, decoded by libheif.
///
/// libheif is never shown the user's file, but only a small one that is made for each image. The releases that
/// distributions ship refuse an item that refers to two pictures, as those of recent iPhones do. Release 1.15 also
/// ignores the matrix and the range of a grid, repeats chroma where it should interpolate, and cannot tell an
/// orientation.
class DecodedTile {
public:
  /// The image's corner lies at `x` and `y` on the canvas. Many threads may decode at once.
  DecodedTile(const Container& file, const Item& image, std::int64_t x, std::int64_t y);

  const Planes& planes() const { return planes_; }

private:
  std::shared_ptr<heif_image> image_;
  Planes planes_;
};

}  // namespace kiln::io::heif
