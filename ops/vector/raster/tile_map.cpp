#include "ops/vector/raster/tile_map.hpp"

#include <kiln/engine/parallel.hpp>

#include <algorithm>
#include <utility>

namespace kiln::contour {
namespace {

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

TileMap join_bands(std::vector<BandMap> bands, const Region& window) {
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
