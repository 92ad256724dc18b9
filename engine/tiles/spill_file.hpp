#pragma once

#include "engine/tiles/tiled_image.hpp"

#include <map>
#include <mutex>

namespace kiln {

/// Tiles in a temporary file that has no name, so that nothing is left however the program ends. A tile takes the place
/// of a dropped one of its size, so the file grows only with the tiles that are held at once. Many threads may use it
/// at once.
class SpillFile {
public:
  /// Where a tile lies in the file.
  struct Place {
    std::int64_t offset = 0, bytes = 0;
  };

  SpillFile();
  ~SpillFile();
  SpillFile(const SpillFile&) = delete;
  SpillFile& operator=(const SpillFile&) = delete;

  /// Both take packed pixels: all of a tile to write, and any part of it to read. `whole` is the tile's region.
  Place write(const ConstPixels& pixels);
  void read(const Place& place, const Region& whole, const Pixels& part) const;
  void drop(const Place& place);

private:
  Place take_place(std::int64_t bytes);

  int descriptor_ = -1;
  std::mutex mutex_;
  std::int64_t end_ = 0;
  /// The offsets of the places that are free again, by their size.
  std::multimap<std::int64_t, std::int64_t> free_;
};

}  // namespace kiln
