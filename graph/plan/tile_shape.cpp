#include "graph/plan/tile_shape.hpp"

#include <algorithm>

namespace kiln {
namespace {

/// What a tile in the middle of a stage reads back for each of its pixels, or 0 if no input is spilled. The halo that
/// even one pixel has is left out, so that plain filters keep the bands in which files stream.
double read_back_per_pixel(const Stages& stages, const Stage& stage, const Extent& size) {
  // Each row is read by a call of its own, which takes as long as this many pixels.
  constexpr double pixels_per_call = 256;

  Axes tile = axes_of(stage.outputs.front().region);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    tile.at(axis) = {tile.at(axis).start + (tile.at(axis).length - size.at(axis)) / 2, size.at(axis)};
  }
  const Region part = region_of(tile);
  double pixels = 0;
  for (std::size_t i = 0; i < stage.computation->sizing_inputs(); ++i) {
    const std::optional<Port>& from = stage.inputs[i].from;
    if (!from || !stages[from->owner].outputs[from->output].spills) continue;
    const Extent all = extent_of(stage.computation->needs(i, part));
    const Extent halo = extent_of(stage.computation->needs(i, {part.x, part.y, part.z, 1, 1, 1}));
    const auto side = [&](std::size_t axis) {
      return static_cast<double>(std::max<std::int64_t>(all.at(axis) - halo.at(axis), 0) + 1);
    };
    pixels += (side(0) + pixels_per_call) * side(1) * side(2);
  }
  return pixels / volume_of(part);
}

}  // namespace

Extent shaped_to_read_back_less(const Stages& stages, const Stage& stage, const Extent& size) {
  // Compact tiles make the next stage wait for many more rows, so they must save this factor.
  constexpr double least_saving = 2;

  if (!stage.computation || has_uncut_axis(stage.computation->traits().uncut)) return size;
  const Extent whole = extent_of(stage.outputs.front().region);
  Extent best{std::min(size[0], whole[0]), std::min(size[1], whole[1]), std::min(size[2], whole[2])};
  const double usual_cost = read_back_per_pixel(stages, stage, best);
  double least_cost = usual_cost;

  // Each round takes the best of the ways to halve one side and double another.
  for (Extent before{}; best != before && least_cost > 0;) {
    before = best;
    for (std::size_t halved = 0; halved < 3; ++halved) {
      for (std::size_t doubled = 0; doubled < 3; ++doubled) {
        if (halved == doubled || before.at(halved) == 1 || before.at(doubled) == whole.at(doubled)) continue;
        Extent shape = before;
        shape.at(halved) = divide_up(shape.at(halved), 2);
        shape.at(doubled) = std::min(2 * shape.at(doubled), whole.at(doubled));
        if (const double cost = read_back_per_pixel(stages, stage, shape); cost < least_cost) {
          std::tie(best, least_cost) = std::tie(shape, cost);
        }
      }
    }
  }
  return least_cost * least_saving < usual_cost ? best : size;
}

}  // namespace kiln
