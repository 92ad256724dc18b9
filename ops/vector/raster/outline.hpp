#pragma once

#include "ops/vector/raster/drawing.hpp"

#include <kiln/engine/region.hpp>

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

namespace kiln::contour {

/// A point in steps from the corner of the window.
struct WindowPoint {
  std::int64_t x = 0, y = 0;

  friend bool operator==(const WindowPoint&, const WindowPoint&) = default;
};

/// Counts the edges of a drawing from all threads, and throws Error before they would take many gigabytes.
class EdgeLimit {
public:
  void count(std::int64_t edges, double pixels);
  /// For edges that are counted elsewhere.
  static void check(std::int64_t all_edges);

private:
  std::atomic<std::int64_t> edges_ = 0;
  std::atomic<double> pixels_ = 0;
};

/// A guess at how many points the outline of a shape has.
std::size_t likely_points(const Shape& shape);

/// The polygons around a shape, indexed by the bands that they pass. They are clipped just outside a window.
class Outline {
public:
  /// The points from `first` to `last` make one passage of a contour through a band. Those two lie outside the band,
  /// unless the whole contour is inside, and then they are the same point.
  struct Passage {
    std::uint32_t first = 0, last = 0;
  };

  Outline() = default;
  Outline(const Shape& shape, const Region& window, EdgeLimit& limit);

  Interior interior() const { return interior_; }

  /// The bands that it may cover a part of, in order. The first and the last may lie outside the window.
  const std::vector<int>& bands() const { return bands_; }

  std::span<const Passage> passages(int band) const;
  std::span<const WindowPoint> points(Passage passage) const {
    return std::span{points_}.subspan(passage.first, passage.last - passage.first + 1);
  }

private:
  Interior interior_;
  std::vector<WindowPoint> points_;
  std::vector<int> bands_;
  /// Sorted by band. Those of `bands_[i]` go from `band_starts_[i]` up to the next start.
  std::vector<Passage> passages_;
  std::vector<std::uint32_t> band_starts_;
};

}  // namespace kiln::contour
