#pragma once

#include "formats/heif/canvas.hpp"

#include <memory>

struct heif_image;

namespace kiln::io::heif {

/// One HEVC image, decoded by libheif.
///
/// libheif is never shown the user's file, but only a small one that is made for each image. Before its release 1.18 it
/// refuses the photos of recent iPhones. It also ignores the matrix and the range of a grid, repeats chroma where it
/// should interpolate, cannot tell a picture's orientation, and mirrors deep pictures byte by byte.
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
