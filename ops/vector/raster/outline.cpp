#include "ops/vector/raster/outline.hpp"

#include "ops/vector/raster/edges.hpp"

#include <kiln/engine/cancellation.hpp>
#include <kiln/engine/error.hpp>

#include <algorithm>
#include <utility>

namespace kiln::contour {
namespace {

std::vector<Polygon> polygons_of(const Shape& shape, const Box& visible) {
  if (shape.pen) return stroke(*shape.path, *shape.pen, shape.transform, visible);
  std::vector<Polygon> polygons;
  for (const Polyline& line : flatten(*shape.path, shape.transform, visible)) {
    std::ranges::transform(line.vertices, polygons.emplace_back(line.vertices.size()).begin(), &Vertex::at);
  }
  return polygons;
}

}  // namespace

void EdgeLimit::count(std::size_t edges, double pixels) {
  if ((edges_ += edges) > 100'000'000) throw Error("the shapes have more than 100 million edges");
  if ((pixels_ += pixels) > 3e9) throw Error("the contours are more than 3000 million pixels long within the image");
}

Outline::Outline(const Shape& shape, const Region& window, EdgeLimit& limit) : interior_(shape.interior) {
  index_passages(add_contours(shape, window, limit), static_cast<int>(window.height / tile_side));
}

std::vector<Outline::Passage> Outline::add_contours(const Shape& shape, const Region& window, EdgeLimit& limit) {
  const Point corner{static_cast<double>(window.x), static_cast<double>(window.y)};
  const Box visible{corner, {static_cast<double>(window.right()), static_cast<double>(window.bottom())}};
  std::vector<Polygon> polygons = polygons_of(shape, visible);
  std::size_t edges = 0;
  for (Polygon& polygon : polygons) {
    // The margin keeps the edges that clipping adds out of the window's tiles.
    polygon = clipped(std::move(polygon), visible.grown(1));
    edges += polygon.size();
  }
  points_.reserve(edges + 2 * polygons.size());

  std::vector<Passage> contours;
  double length = 0;
  for (const Polygon& polygon : polygons) {
    const auto first = static_cast<std::uint32_t>(points_.size());
    for (const Point& point : polygon) {
      const Point steps = (point - corner) * steps_per_pixel;
      const WindowPoint next{std::llrint(steps.x), std::llrint(steps.y)};
      const WindowPoint last = points_.size() == first ? next : points_.back();
      length += static_cast<double>(std::abs(next.x - last.x) + std::abs(next.y - last.y));
      if (points_.size() == first || next != last) points_.push_back(next);
    }
    if (points_.size() - first >= 3) contours.push_back(close_contour(first));
  }
  limit.count(edges, length / steps_per_pixel);
  return contours;
}

/// Turns the last contour so that its first edge goes from one band to another, and repeats that edge at its end. No
/// passage then runs past the end. A contour within one band only repeats its first point.
Outline::Passage Outline::close_contour(std::uint32_t first) {
  if (points_.back() == points_[first]) points_.pop_back();
  const auto start = points_.begin() + first;
  const int band = tile_at(start->y);
  const auto outside = std::find_if(start, points_.end(), [&](WindowPoint point) { return tile_at(point.y) != band; });
  const bool leaves_band = outside != points_.end();
  if (leaves_band) std::rotate(start, outside - 1, points_.end());
  points_.push_back(points_[first]);
  if (leaves_band) points_.push_back(points_[first + 1]);
  return {first, static_cast<std::uint32_t>(points_.size() - 1)};
}

/// Calls `visit(band, passage)`, also for the bands just outside the window.
template <class Visit>
void Outline::for_each_passage(std::span<const Passage> contours, const Visit& visit) const {
  CancellationCheck check;
  for (const Passage contour : contours) {
    int band = tile_at(points_[contour.first + 1].y);
    if (band == tile_at(points_[contour.first].y)) {
      visit(band, contour);
      continue;
    }
    for (std::uint32_t first = contour.first, last = first + 2; last <= contour.last; ++last) {
      const int next = tile_at(points_[last].y);
      if (next == band) continue;
      visit(band, Passage{first, last});
      first = last - 1;
      for (int between = std::min(band, next) + 1; between < std::max(band, next); ++between) {
        visit(between, Passage{first, last});
      }
      check.after(std::abs(next - band));
      band = next;
    }
  }
}

void Outline::index_passages(std::span<const Passage> contours, int window_bands) {
  int top = interior_.inverted ? 0 : window_bands, bottom = interior_.inverted ? window_bands : 0;
  for (const WindowPoint point : points_) {
    top = std::min(top, tile_at(point.y));
    bottom = std::max(bottom, tile_at(point.y) + 1);
  }
  if (top >= bottom) return;

  // This is a counting sort. Each band's count becomes the place for its next passage.
  std::vector<std::uint32_t> places(bottom - top);
  for_each_passage(contours, [&](int band, Passage /*passage*/) { ++places[band - top]; });
  std::uint32_t total = 0;
  for (int band = top; band < bottom; ++band) {
    const std::uint32_t count = std::exchange(places[band - top], total);
    if (count > 0 || interior_.inverted) {
      bands_.push_back(band);
      band_starts_.push_back(total);
    }
    total += count;
  }
  band_starts_.push_back(total);
  passages_.resize(total);
  for_each_passage(contours, [&](int band, Passage passage) { passages_[places[band - top]++] = passage; });
}

std::span<const Outline::Passage> Outline::passages(int band) const {
  const auto found = std::lower_bound(bands_.begin(), bands_.end(), band);
  if (found == bands_.end() || *found != band) return {};
  const auto start = band_starts_.begin() + (found - bands_.begin());
  return std::span{passages_}.subspan(start[0], start[1] - start[0]);
}

}  // namespace kiln::contour
