#include "engine/tiles/grid.hpp"

#include <algorithm>
#include <cassert>

namespace kiln {
namespace {

std::int64_t scaled_down(std::int64_t at, Interval from, Interval to) {
  return to.start + (at - from.start) * to.length / from.length;
}

}  // namespace

Region in_proportion(const Region& part, const Region& from, const Region& to) {
  Axes axes = axes_of(part);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Interval source = axes_of(from)[axis], target = axes_of(to)[axis];
    const std::int64_t start = scaled_down(axes[axis].start, source, target);
    axes[axis] = {start, scaled_down(axes[axis].end(), source, target) - start};
  }
  return region_of(axes);
}

Region covering_in_proportion(const Region& part, const Region& from, const Region& to) {
  if (part.empty()) return {};
  Axes axes = axes_of(part);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Interval source = axes_of(from)[axis], target = axes_of(to)[axis];
    const std::int64_t start = scaled_down(axes[axis].start, target, source);
    const std::int64_t end = source.start + divide_up((axes[axis].end() - target.start) * source.length, target.length);
    axes[axis] = {start, end - start};
  }
  return region_of(axes);
}

Region in_whole_tiles(const Region& region, const Extent& tile, const Region& bounds) {
  Axes axes = axes_of(region);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::int64_t corner = axes_of(bounds).at(axis).start, side = tile.at(axis);
    Interval& along = axes.at(axis);
    along = Interval::between(corner + (along.start - corner) / side * side,
                              corner + divide_up(along.end() - corner, side) * side);
  }
  return intersection(region_of(axes), bounds);
}

Grid::Grid(const Region& region, const Extent& tile, const Region& anchor) {
  if (region.empty()) return;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Interval whole = axes_of(region)[axis];
    const std::int64_t first = whole.start - (whole.start - axes_of(anchor)[axis].start) % tile[axis];
    for (std::int64_t at = first; at < whole.end(); at += tile[axis]) cuts_[axis].push_back(std::max(at, whole.start));
    cuts_[axis].push_back(whole.end());
  }
}

Grid Grid::cut_at(Cuts cuts) {
  Grid grid;
  grid.cuts_ = std::move(cuts);
  return grid;
}

Grid Grid::proportional(const Region& from, const Region& to) const {
  Grid grid = *this;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    for (std::int64_t& cut : grid.cuts_[axis]) cut = scaled_down(cut, axes_of(from)[axis], axes_of(to)[axis]);
  }
  return grid;
}

Region Grid::tile(std::size_t index) const {
  Axes axes;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::size_t cell = index % count(axis);
    index /= count(axis);
    axes[axis] = {cuts_[axis][cell], cuts_[axis][cell + 1] - cuts_[axis][cell]};
  }
  return region_of(axes);
}

std::size_t Grid::cell(std::size_t axis, std::int64_t at) const {
  const std::vector<std::int64_t>& cuts = cuts_[axis];
  assert(at >= cuts.front() && at < cuts.back());
  return std::upper_bound(cuts.begin(), cuts.end(), at) - cuts.begin() - 1;
}

}  // namespace kiln
