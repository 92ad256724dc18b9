#include "ops/vector/raster/window_mapper.hpp"

#include "ops/vector/raster/band_mapper.hpp"
#include "ops/vector/raster/share_out.hpp"

#include <utility>

namespace kiln::contour {

WindowMapper::WindowMapper(std::shared_ptr<const Drawing> drawing, const Ramps& ramps, const Region& window)
    : drawing_(std::move(drawing)),
      ramps_(ramps),
      outlines_(std::make_unique<const DrawingOutlines>(*drawing_, window)) {
  if (deferred_marks() > 0) return;
  const TileBox tiles = TileBox::all_of(window);
  std::vector<BandMap> bands(tiles.bands());
  share_out(bands.size(), [&] {
    return [&, mapper = BandMapper{*drawing_, ramps_, *outlines_, tiles}](std::size_t band) mutable {
      bands[band] = mapper.map(static_cast<int>(band));
    };
  });
  outlines_.reset();
  drawing_.reset();
  whole_ = join_bands(std::move(bands), window);
}

std::vector<Region> WindowMapper::parts_of(const Region& region) const {
  std::vector<Region> parts;
  add_parts(region, parts);
  return parts;
}

void WindowMapper::add_parts(const Region& region, std::vector<Region>& parts) const {
  const Region& window = outlines_->window();
  const TileBox tiles = TileBox::around(region, window);
  if (tiles.columns() * tiles.bands() <= 1 || !is_crowded(tiles)) return parts.push_back(region);
  Region first = region, second = region;
  if (tiles.columns() > tiles.bands()) {
    second.x = window.x + (tiles.first_column + tiles.columns() / 2) * tile_side;
    first.width = second.x - first.x;
    second.width -= first.width;
  } else {
    second.y = window.y + (tiles.first_band + tiles.bands() / 2) * tile_side;
    first.height = second.y - first.y;
    second.height -= first.height;
  }
  add_parts(first, parts);
  add_parts(second, parts);
}

bool WindowMapper::is_crowded(const TileBox& tiles) const {
  std::size_t marks = 0;
  for (int band = tiles.first_band; band < tiles.end_band; ++band) {
    for (const DrawingOutlines::BandMark& each : outlines_->marks_in(band)) {
      if (each.reaches(tiles) && outlines_->of_mark(each.mark) == nullptr && ++marks > marks_per_part) return true;
    }
  }
  return false;
}

TileMap WindowMapper::map(const Region& part) const {
  const Region& window = outlines_->window();
  const TileBox tiles = TileBox::around(part, window);
  BandMapper mapper{*drawing_, ramps_, *outlines_, tiles};
  std::vector<BandMap> bands;
  for (int band = tiles.first_band; band < tiles.end_band; ++band) bands.push_back(mapper.map(band));
  return join_bands(std::move(bands),
                    {window.x, window.y + tiles.first_band * tile_side, 0, window.width, tiles.bands() * tile_side});
}

}  // namespace kiln::contour
