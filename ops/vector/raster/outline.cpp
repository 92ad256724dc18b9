#include "ops/vector/raster/outline.hpp"

#include "ops/vector/path/clip.hpp"
#include "ops/vector/raster/edges.hpp"

#include <kiln/engine/cancellation.hpp>
#include <kiln/engine/error.hpp>

#include <algorithm>
#include <utility>

namespace kiln::contour {
namespace {

/// Closes, clips and rounds the contours that it is given, and notes where they go from one band to another.
class PolygonBuilder final : public ContourSink {
public:
  /// The margin keeps the edges that clipping adds out of the window's tiles.
  PolygonBuilder(const Box& window, EdgeLimit& limit, std::vector<WindowPoint>& points)
      : corner_(window.low), clip_(window.grown(1)), limit_(limit), points_(points) {}

  void move_to(Point to) override {
    close();
    start_ = current_ = to;
    first_ = points_.size();
    first_departure_ = departures_.size();
    points_.push_back(in_steps(clip_.nearest_to(to)));
    ++edges_;
    is_open_ = true;
  }

  void line_to(Point to, bool /*smooth*/) override {
    clip_.contains(to) && clip_.contains(current_) ? add(in_steps(to)) : add_clipped(to);
    current_ = to;
  }

  /// A contour that leaves its band goes on past its start until it does so again. No passage then runs past the end.
  void close() override {
    if (!std::exchange(is_open_, false)) return;
    line_to(start_, false);
    // A contour that only goes there and back encloses nothing. Every `line` of an SVG file has such a fill.
    if (points_.size() - first_ <= 3) {
      points_.resize(first_);
      return departures_.resize(first_departure_);
    }
    const std::size_t last = departures_.size() > first_departure_ ? departures_[first_departure_] : first_;
    for (std::size_t i = first_ + 1; i <= last; ++i) add(points_[i]);
    contours_.push_back(
        {{index(first_), index(points_.size() - 1)}, index(first_departure_), index(departures_.size())});
  }

  void finish() {
    close();
    count_edges();
  }

  /// Calls `visit(band, passage)`, also for the bands just outside the window.
  template <class Visit>
  void for_each_passage(const Visit& visit) const {
    CancellationCheck check;
    for (const Contour& contour : contours_) {
      if (contour.first_departure == contour.end_departure) {
        visit(band_of(contour.whole.first), contour.whole);
      }
      for (std::uint32_t i = contour.first_departure + 1; i < contour.end_departure; ++i) {
        const std::uint32_t last = departures_[i];
        const int band = band_of(last - 1), next = band_of(last);
        visit(band, Outline::Passage{departures_[i - 1] - 1, last});
        for (int between = std::min(band, next) + 1; between < std::max(band, next); ++between) {
          visit(between, Outline::Passage{last - 1, last});
        }
        check.after(std::abs(next - band));
      }
    }
  }

private:
  struct Contour {
    Outline::Passage whole;
    std::uint32_t first_departure = 0, end_departure = 0;
  };

  static std::uint32_t index(std::size_t value) { return static_cast<std::uint32_t>(value); }
  int band_of(std::size_t point) const { return tile_at(points_[point].y); }

  WindowPoint in_steps(Point point) const {
    return {std::llrint((point.x - corner_.x) * steps_per_pixel), std::llrint((point.y - corner_.y) * steps_per_pixel)};
  }

  void add(WindowPoint point) {
    const WindowPoint last = points_.back();
    if (point == last) return;
    if (tile_at(point.y) != tile_at(last.y)) departures_.push_back(index(points_.size()));
    steps_ += std::abs(point.x - last.x) + std::abs(point.y - last.y);
    points_.push_back(point);
    if (++edges_ >= edges_per_count) count_edges();
  }

  void add_clipped(Point to) {
    const WindowPoint low = in_steps(clip_.low), high = in_steps(clip_.high);
    constexpr std::int64_t clipping_operations = 100;
    check_.after(clipping_operations);
    const ClampedLine line{current_, to, clip_};
    for (const Point corner : line.corners()) {
      // One edge stands for all that go to and fro along a side.
      const WindowPoint next = in_steps(corner);
      const auto goes_along = [&](std::int64_t WindowPoint::*axis) {
        const std::int64_t at = next.*axis;
        return (at == low.*axis || at == high.*axis) && points_.back().*axis == at && points_.end()[-2].*axis == at;
      };
      if (points_.size() - first_ >= 2 && (goes_along(&WindowPoint::x) || goes_along(&WindowPoint::y))) remove_last();
      add(next);
    }
  }

  void remove_last() {
    const WindowPoint last = points_.back();
    points_.pop_back();
    if (!departures_.empty() && departures_.back() == points_.size()) departures_.pop_back();
    steps_ -= std::abs(last.x - points_.back().x) + std::abs(last.y - points_.back().y);
    --edges_;
  }

  void count_edges() {
    limit_.count(std::exchange(edges_, 0), static_cast<double>(std::exchange(steps_, 0)) / steps_per_pixel);
    throw_if_cancelled();
  }

  static constexpr std::int64_t edges_per_count = 1 << 16;

  Point corner_;
  Box clip_;
  EdgeLimit& limit_;
  CancellationCheck check_;
  std::vector<WindowPoint>& points_;
  /// The points that lie in another band than the one before them.
  std::vector<std::uint32_t> departures_;
  std::vector<Contour> contours_;

  /// The contour that is being added.
  bool is_open_ = false;
  Point start_, current_;
  std::size_t first_ = 0, first_departure_ = 0;
  /// What the limit has not yet counted.
  std::int64_t edges_ = 0, steps_ = 0;
};

}  // namespace

std::size_t likely_points(const Shape& shape) {
  constexpr std::size_t points_per_curve = 32, points_to_close = 16;
  const std::size_t points = shape.path->point_count() + points_per_curve * shape.path->curve_count();
  return (shape.pen ? 2 * points : points) + points_to_close;
}

void EdgeLimit::check(std::int64_t all_edges) {
  if (all_edges > 100'000'000) throw Error("the shapes have more than 100 million edges");
}

void EdgeLimit::count(std::int64_t edges, double pixels) {
  check(edges_ += edges);
  if ((pixels_ += pixels) > 3e9) throw Error("the contours are more than 3000 million pixels long within the image");
}

Outline::Outline(const Shape& shape, const Region& window, EdgeLimit& limit) : interior_(shape.interior) {
  const Box visible{{static_cast<double>(window.x), static_cast<double>(window.y)},
                    {static_cast<double>(window.right()), static_cast<double>(window.bottom())}};
  const std::size_t likely = likely_points(shape);
  points_.reserve(likely + likely / 16);
  PolygonBuilder polygons{visible, limit, points_};
  shape.pen ? stroke(*shape.path, *shape.pen, shape.transform, visible, polygons)
            : flatten(*shape.path, shape.transform, visible, {}, polygons);
  polygons.finish();
  // A shape that is small, or lies mostly outside the window, has far fewer points.
  if (points_.size() < likely / 3) points_.shrink_to_fit();

  const auto window_bands = static_cast<int>(window.height / tile_side);
  int top = interior_.inverted ? 0 : window_bands, bottom = interior_.inverted ? window_bands : 0;
  polygons.for_each_passage([&](int band, Passage /*passage*/) {
    top = std::min(top, band);
    bottom = std::max(bottom, band + 1);
  });
  if (top >= bottom) return;

  // This is a counting sort. Each band's count becomes the place for its next passage.
  std::vector<std::uint32_t> places(bottom - top);
  polygons.for_each_passage([&](int band, Passage /*passage*/) { ++places[band - top]; });
  bands_.reserve(places.size());
  band_starts_.reserve(places.size() + 1);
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
  polygons.for_each_passage([&](int band, Passage passage) { passages_[places[band - top]++] = passage; });
}

std::span<const Outline::Passage> Outline::passages(int band) const {
  const auto found = std::lower_bound(bands_.begin(), bands_.end(), band);
  if (found == bands_.end() || *found != band) return {};
  const auto start = band_starts_.begin() + (found - bands_.begin());
  return std::span{passages_}.subspan(start[0], start[1] - start[0]);
}

}  // namespace kiln::contour
