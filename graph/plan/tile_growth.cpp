#include "graph/plan/tile_growth.hpp"

#include "engine/compute/gather_plan.hpp"

#include <algorithm>
#include <cmath>

namespace kiln {
namespace {

double pixels_needed(const Computation& computation, const Region& tile) {
  double pixels = 0;
  for (std::size_t i = 0; i < computation.sizing_inputs(); ++i) pixels += volume_of(computation.needs(i, tile));
  return pixels;
}

/// Estimates the sum of some figure over all tiles, from a few that lie along the region's diagonal.
template <class Figure>
double sum_over_tiles(const Region& region, const Extent& size, const Figure& figure) {
  constexpr std::int64_t samples = 5;
  double sum = 0;
  for (std::int64_t sample = 0; sample < samples; ++sample) {
    Axes tile = axes_of(region);
    for (std::size_t axis = 0; axis < 3; ++axis) {
      Interval& side = tile.at(axis);
      const std::int64_t index = divide_up(side.length, size.at(axis)) * (2 * sample + 1) / (2 * samples);
      side = {side.start + index * size.at(axis), std::min(size.at(axis), side.length - index * size.at(axis))};
    }
    sum += figure(region_of(tile));
  }
  return sum / samples * tile_count(region, size);
}

}  // namespace

double tile_count(const Region& region, const Extent& size) {
  double tiles = 1;
  for (std::size_t axis = 0; axis < 3; ++axis) tiles *= divide_up(extent_of(region).at(axis), size.at(axis));
  return tiles;
}

Extent grown_to_gather_less(const Stage& stage, Extent size, double most_gathers) {
  // A device gathers by plain copies, which are this many times cheaper than the host's conversions.
  constexpr double device_advantage = 4;

  const Region& region = stage.outputs.front().region;
  if (!stage.computation || !stage.computation->traits().reads_areas || tile_count(region, size) == 1) return size;
  const Computation& computation = *stage.computation;
  const auto needed_with = [&](const Extent& tile_size) {
    return sum_over_tiles(region, tile_size, [&](const Region& tile) { return pixels_needed(computation, tile); });
  };
  const double once = std::max(pixels_needed(computation, region), volume_of(region));
  const double allowed = once * most_gathers * (stage.on_device ? device_advantage : 1);
  const auto is_too_much = [&](double pixels) {
    return pixels > allowed && is_costly_to_gather(pixels, computation, region);
  };

  double needed = needed_with(size);
  if (!is_too_much(needed)) return size;
  // On the CPU the pieces of a tile may gather far less than the box around all their needs, as in a rotation.
  const auto gathered = [&](const Region& tile) { return GatherPlan{computation, tile, true}.gathered_pixels(); };
  if (!stage.on_device && !is_too_much(sum_over_tiles(region, size, gathered))) return size;

  // Tiles that must grow at all go on until they gather half of what is allowed.
  while (is_too_much(2 * needed) && tile_count(region, size) > 1) {
    const Extent smaller = size;
    needed = HUGE_VAL;
    for (std::size_t axis = 0; axis < 3; ++axis) {
      if (smaller.at(axis) >= extent_of(region).at(axis)) continue;
      Extent doubled = smaller;
      doubled.at(axis) *= 2;
      if (const double pixels = needed_with(doubled); pixels < needed)
        std::tie(size, needed) = std::tie(doubled, pixels);
    }
  }
  return size;
}

}  // namespace kiln
