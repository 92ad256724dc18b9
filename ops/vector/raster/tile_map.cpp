#include "ops/vector/raster/tile_map.hpp"

#include "ops/vector/raster/band_mapper.hpp"
#include "ops/vector/raster/share_out.hpp"

#include <algorithm>
#include <utility>

namespace kiln::contour {
namespace {

std::vector<BandMap> map_bands(const Drawing& drawing, const Ramps& ramps, const DrawingOutlines& outlines,
                               const Region& window) {
  std::vector<BandMap> bands(window.height / tile_side);
  share_out(bands.size(), [&] {
    return [&, mapper = BandMapper{drawing, ramps, outlines, window}](std::size_t band) mutable {
      bands[band] = mapper.map(static_cast<int>(band));
    };
  });
  return bands;
}

/// Where a band starts in each table of the map.
struct BandStart {
  std::uint32_t run = 0, layer = 0, coat = 0, shading = 0, edge = 0;
};

void copy_band(const BandMap& band, BandStart start, TileMap& map) {
  std::ranges::transform(band.runs, map.runs.data() + start.run, [&](Run run) {
    return Run{run.first_column, run.first_layer + start.layer};
  });
  std::ranges::transform(band.layers, map.layers.data() + start.layer, [&](Layer layer) {
    return Layer{layer.coat + start.coat, layer.first_edge + start.edge, layer.edge_count};
  });
  std::ranges::transform(band.coats, map.coats.data() + start.coat, [&](Coat coat) {
    coat.shading += start.shading;
    return coat;
  });
  std::ranges::copy(band.shadings, map.shadings.data() + start.shading);
  std::ranges::copy(band.edges, map.edges.data() + start.edge);
}

}  // namespace

Region rounded_out(const Region& region, std::int64_t side) {
  if (region.empty()) return {};
  const auto down = [&](std::int64_t at) { return at - (at % side + side) % side; };
  const std::int64_t x = down(region.x), y = down(region.y);
  return {x, y, 0, down(region.right() - 1) + side - x, down(region.bottom() - 1) + side - y};
}

TileMap map_tiles(const Drawing& drawing, const Ramps& ramps, const Region& window) {
  std::vector<BandMap> bands = map_bands(drawing, ramps, DrawingOutlines{drawing, window}, window);
  TileMap map{.window = window};
  std::vector<BandStart> starts;
  BandStart end;
  for (const BandMap& band : bands) {
    starts.push_back(end);
    map.bands.push_back(end.run);
    end.run += band.runs.size();
    end.layer += band.layers.size();
    end.coat += band.coats.size();
    end.shading += band.shadings.size();
    end.edge += band.edges.size();
  }

  map.runs.resize(end.run + 1, boost::container::default_init);
  map.layers.resize(end.layer, boost::container::default_init);
  map.coats.resize(end.coat, boost::container::default_init);
  map.shadings.resize(end.shading, boost::container::default_init);
  map.edges.resize(end.edge, boost::container::default_init);
  map.bands.push_back(end.run);
  map.runs.back() = {0, end.layer};
  parallel_for(bands.size(), [&](std::size_t band) { copy_band(std::exchange(bands[band], {}), starts[band], map); });
  return map;
}

}  // namespace kiln::contour
