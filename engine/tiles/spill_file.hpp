#pragma once

#include "engine/tiles/tiled_image.hpp"

#include <vector>

namespace kiln {

/// The tiles of one image in a temporary file that has no name, so that nothing is left however the program ends.
/// Different tiles may be written, and any that were written may be read, from many threads at once.
class SpillFile {
public:
  SpillFile(const Grid& grid, const Format& format);
  ~SpillFile();
  SpillFile(const SpillFile&) = delete;
  SpillFile& operator=(const SpillFile&) = delete;

  /// Both take packed pixels: all of a tile to write, and any part of it to read.
  void write(std::size_t tile, const ConstPixels& pixels) const;
  void read(std::size_t tile, const Pixels& part) const;

private:
  const Grid& grid_;
  std::vector<std::int64_t> offsets_;
  int descriptor_ = -1;
};

}  // namespace kiln
