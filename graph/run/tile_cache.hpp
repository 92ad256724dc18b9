#pragma once

#include "graph/plan/schedule.hpp"

#include <list>
#include <map>
#include <mutex>

namespace kiln {

/// Tiles of earlier renders, by the key of the output that they belong to. The least recently used go first.
/// It may be used from many threads.
class TileCache {
public:
  void set_limit(bool on_device, std::uint64_t bytes);

  /// `made_after` is the number of the last change to any source before the tile's render began.
  void keep(std::uint64_t key, bool on_device, const Tile& tile, std::uint64_t made_after);

  /// A tile that holds all of a region, and has seen the change with this number.
  std::optional<Tile> find(std::uint64_t key, bool on_device, const Region& region, std::uint64_t change);

  void clear(bool on_device);

private:
  struct Entry {
    std::uint64_t key = 0;
    Tile tile;
    std::uint64_t made_after = 0;
  };
  /// Most recently used first.
  using Entries = std::list<Entry>;
  /// A key, and the z, y and x of a tile's corner.
  using Place = std::tuple<std::uint64_t, std::int64_t, std::int64_t, std::int64_t>;

  struct Side {
    Entries entries;
    std::map<Place, Entries::iterator> by_place;
    std::uint64_t bytes = 0, limit = 0;

    void remove(Entries::iterator entry);
    void trim_to(std::uint64_t most);
  };

  static Place place_of(std::uint64_t key, const Region& region) { return {key, region.z, region.y, region.x}; }

  std::mutex mutex_;
  std::array<Side, 2> sides_;
};

}  // namespace kiln
