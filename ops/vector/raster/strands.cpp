// A point on the line between two tiles belongs to the lower or the right one. Every point is then in just one tile,
// and a contour that leaves a tile always enters its neighbour, so winding numbers never depend on rounding.

#include "ops/vector/raster/strands.hpp"

#include <kiln/engine/cancellation.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace kiln::contour {
namespace {

/// Where a line reaches a position along one axis. The answer is the same whichever way the line runs.
template <std::int64_t WindowPoint::*along, std::int64_t WindowPoint::*across>
WindowPoint point_at(WindowPoint a, WindowPoint b, std::int64_t position) {
  const WindowPoint base = a.*along < b.*along ? a : b;
  const double slope = static_cast<double>(b.*across - a.*across) / static_cast<double>(b.*along - a.*along);
  WindowPoint point;
  point.*along = position;
  point.*across = base.*across + std::llrint(slope * static_cast<double>(position - base.*along));
  return point;
}

/// The side of its band beyond which a point lies.
Side side_beyond(WindowPoint point) {
  if (point.y < 0) return Side::top;
  return point.y >= steps_per_tile ? Side::bottom : Side::none;
}

/// Where the line from a point to another enters the band, or the point itself if it lies within.
WindowPoint brought_into_band(WindowPoint point, WindowPoint other) {
  const Side side = side_beyond(point);
  if (side == Side::none) return point;
  return point_at<&WindowPoint::y, &WindowPoint::x>(point, other, side == Side::top ? 0 : steps_per_tile);
}

}  // namespace

void TileCutter::cut(const Outline& outline, int band) {
  constexpr std::int64_t point_operations = 30;
  points_.clear();
  strands_.clear();
  const std::span<const Outline::Passage> passages = outline.passages(band);
  // Another core has made the points, and waiting for each passage in turn would be a third of the work.
  for (const Outline::Passage passage : passages) {
    __builtin_prefetch(&outline.points(passage).front());
    __builtin_prefetch(&outline.points(passage).back());
  }
  CancellationCheck check;
  for (const Outline::Passage passage : passages) {
    const std::int64_t points_before = std::ssize(points_);
    cut_passage(outline.points(passage), std::int64_t{band} * steps_per_tile);
    check.after(point_operations * (std::ssize(points_) - points_before));
  }
}

void TileCutter::cut_passage(std::span<const WindowPoint> points, std::int64_t band_top) {
  const auto point = [&](std::size_t i) { return WindowPoint{points[i].x, points[i].y - band_top}; };
  const std::size_t last = points.size() - 1;
  WindowPoint from = brought_into_band(point(0), point(1));
  begin_strand(tile_at(from.x), side_beyond(point(0)), from);
  for (std::size_t i = 1; i <= last; ++i) {
    const WindowPoint to = i < last ? point(i) : brought_into_band(point(last), point(last - 1));
    follow(std::exchange(from, to), to);
  }
  const Side exit = side_beyond(point(last));
  exit == Side::none ? close_contour() : end_strand(exit);
}

inline void TileCutter::follow(WindowPoint from, WindowPoint to) {
  for (const int target = tile_at(to.x); column_ != target;) {
    const bool rightward = column_ < target;
    const std::int64_t side = std::int64_t{rightward ? column_ + 1 : column_} * steps_per_tile;
    const WindowPoint crossing = point_at<&WindowPoint::x, &WindowPoint::y>(from, to, side);
    extend_strand(crossing);
    end_strand(rightward ? Side::right : Side::left);
    begin_strand(rightward ? column_ + 1 : column_ - 1, rightward ? Side::left : Side::right, crossing);
  }
  extend_strand(to);
}

inline void TileCutter::begin_strand(int column, Side entry, WindowPoint at) {
  column_ = column;
  strand_ = {.first_point = static_cast<std::uint32_t>(points_.size()), .entry = entry};
  points_.push_back({static_cast<int>(at.x - std::int64_t{column} * steps_per_tile), static_cast<int>(at.y)});
}

inline void TileCutter::extend_strand(WindowPoint to) {
  const TilePoint point{static_cast<int>(to.x - std::int64_t{column_} * steps_per_tile), static_cast<int>(to.y)};
  if (point != points_.back()) points_.push_back(point);
}

inline void TileCutter::end_strand(Side exit) {
  const Strand strand{strand_.first_point, static_cast<std::uint32_t>(points_.size() - 1), strand_.entry, exit};
  if (strand.entry == Side::none && exit != Side::none) {
    opening_ = strand;
    return;
  }
  const int slot = slot_of(column_);
  strands_.push_back({strand, std::exchange(last_in_slot_[slot], static_cast<std::uint32_t>(strands_.size()))});
  occupied_.set(slot, true);
}

void TileCutter::close_contour() {
  if (strand_.entry == Side::none) return end_strand(Side::none);
  for (std::uint32_t i = opening_.first_point + 1; i <= opening_.last_point; ++i) points_.push_back(points_[i]);
  end_strand(opening_.exit);
}

int TileCutter::take_strands(int column) {
  const int slot = slot_of(column);
  in_tile_.clear();
  occupied_.set(slot, false);
  int change = 0;
  for (std::uint32_t i = std::exchange(last_in_slot_[slot], none); i != none; i = strands_[i].previous) {
    const Strand& strand = strands_[i].strand;
    in_tile_.push_back(strand);
    change += (strand.entry == Side::top ? 1 : 0) - (strand.exit == Side::top ? 1 : 0);
  }
  return change;
}

}  // namespace kiln::contour
