#pragma once

#include "ops/io/file.hpp"

#include <vector>

namespace kiln::io {

/// What a walk over a whole PNG file finds. libpng would see what follows the pixels only after decoding them.
struct PngContents {
  /// Where the first IDAT chunk starts, and how much all of them hold.
  std::uint64_t pixels_offset = 0, compressed_bytes = 0;
  std::vector<std::byte> exif, xmp;
};

/// Throws Error if the file is truncated.
PngContents walk_png(const File& file);

}  // namespace kiln::io
