#include "graph/run/tile_cache.hpp"

namespace kiln {

void TileCache::Side::remove(Entries::iterator entry) {
  bytes -= entry->bytes;
  by_place.erase(place_of(entry->key, entry->tile.pixels.region));
  entries.erase(entry);
}

void TileCache::Side::trim_to(std::uint64_t most) {
  while (bytes > most) remove(std::prev(entries.end()));
}

void TileCache::set_limit(bool on_device, std::uint64_t bytes) {
  const std::scoped_lock lock{mutex_};
  Side& side = sides_.at(on_device ? 1 : 0);
  side.limit = bytes;
  side.trim_to(bytes);
}

void TileCache::keep(std::uint64_t key, bool on_device, const Tile& tile, std::uint64_t bytes,
                     std::uint64_t made_after) {
  const std::scoped_lock lock{mutex_};
  Side& side = sides_.at(on_device ? 1 : 0);
  const Place place = place_of(key, tile.pixels.region);
  if (const auto old = side.by_place.find(place); old != side.by_place.end()) side.remove(old->second);
  side.entries.push_front({key, tile, bytes, made_after});
  side.by_place.emplace(place, side.entries.begin());
  side.bytes += bytes;
  side.trim_to(side.limit);
}

std::optional<Tile> TileCache::find(std::uint64_t key, bool on_device, const Region& region, std::uint64_t change) {
  // Tiles lie on a fixed grid, cut short where their render's region ended. So a tile that holds the region starts at
  // the region's corner, or a little before it. Searching further back than this would make a miss cost more than a hit
  // can save.
  constexpr int most_tried = 256;

  const std::scoped_lock lock{mutex_};
  Side& side = sides_.at(on_device ? 1 : 0);
  auto place = side.by_place.upper_bound(place_of(key, region));
  for (int tried = 0; tried < most_tried && place != side.by_place.begin(); ++tried) {
    const Entries::iterator entry = (--place)->second;
    if (entry->key != key) break;
    if (entry->made_after < change || !entry->tile.pixels.region.contains(region)) continue;
    side.entries.splice(side.entries.begin(), side.entries, entry);
    return entry->tile;
  }
  return std::nullopt;
}

void TileCache::clear(bool on_device) {
  const std::scoped_lock lock{mutex_};
  sides_.at(on_device ? 1 : 0).trim_to(0);
}

}  // namespace kiln
