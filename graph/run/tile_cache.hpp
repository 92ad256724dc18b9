#pragma once

#include "graph/plan/schedule.hpp"

#include <list>
#include <map>
#include <mutex>

namespace kiln {

/// Holds the tiles of earlier renders, each under the key of the stage output that it belongs to. The host and the
/// device each have a limit, beyond which the least recently used tiles are dropped. It may be used from many threads.
class TileCache {
public:
  void set_limit(bool on_device, std::uint64_t bytes);

  /// Adds a tile that takes this many bytes. Changes to sources are numbered, and `made_after` is the number of the
  /// last change to any source before the tile's render began.
  void keep(std::uint64_t key, bool on_device, const Tile& tile, std::uint64_t bytes, std::uint64_t made_after);

  /// Finds a tile that holds all of a region, and was made after the change with this number.
  std::optional<Tile> find(std::uint64_t key, bool on_device, const Region& region, std::uint64_t change);

  void clear(bool on_device);

private:
  /// A tile, with the arguments that `keep` got for it.
  struct Entry {
    std::uint64_t key = 0;
    Tile tile;
    std::uint64_t bytes = 0, made_after = 0;
  };
  /// Most recently used first.
  using Entries = std::list<Entry>;
  /// A key, and the z, y and x of a tile's corner.
  using Place = std::tuple<std::uint64_t, std::int64_t, std::int64_t, std::int64_t>;

  /// The tiles on the host, or those on the device.
  struct Side {
    Entries entries;
    std::map<Place, Entries::iterator> by_place;
    std::uint64_t bytes = 0, limit = 0;

    void remove(Entries::iterator entry);
    void trim_to(std::uint64_t most);
  };

  static Place place_of(std::uint64_t key, const Region& region) { return {key, region.z, region.y, region.x}; }

  std::mutex mutex_;
  /// The host's, and then the device's.
  std::array<Side, 2> sides_;
};

}  // namespace kiln
