// The points lie on scanlines that sink by their own spacing across each pixel, and each scanline starts at another
// phase. No two points of a pixel then share an x or a y, so level and upright hatching does not alias.

#include "ops/vector/raster/tangle.hpp"

#include <kiln/engine/cancellation.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace kiln::contour {
namespace {

constexpr int scanlines_per_pixel = 256, points_per_pixel = 256;
constexpr int points_per_scanline = tile_side * points_per_pixel;

/// Neighbouring scanlines are taken together, one to a vector lane. The first enter through the top of the tile.
constexpr int lanes = 16;
constexpr int first_scanline = -tile_side, end_scanline = tile_side * scanlines_per_pixel;
using Counters = std::array<std::int16_t, lanes>;

/// A line that crosses the scanlines from `first` up to `end`, at x counted in points.
struct Crosser {
  int first = 0, end = 0;
  double x = 0, slope = 0;
  int winding = 0;
};

void add_crosser(Point from, Point to, int winding, std::vector<Crosser>& crossers) {
  double start = from.y * scanlines_per_pixel - from.x, finish = to.y * scanlines_per_pixel - to.x;
  if (start > finish) {
    std::swap(start, finish);
    std::swap(from, to);
    winding = -winding;
  }
  const auto first = static_cast<int>(std::ceil(start)), end = static_cast<int>(std::ceil(finish));
  if (first == end) return;
  const double slope = (to.x - from.x) * points_per_pixel / (finish - start);
  crossers.push_back({first, end, from.x * points_per_pixel + (first - start) * slope, slope, winding});
}

/// Sorted by their first scanline.
std::vector<Crosser> crossers_of(std::span<const WindingEdge> edges) {
  std::vector<Crosser> crossers;
  for (const WindingEdge& edge : edges) {
    const Point top{edge.x_top, static_cast<double>(edge.top) / steps_per_pixel};
    const Point bottom{edge.x_bottom, static_cast<double>(edge.bottom) / steps_per_pixel};
    // Sinking scanlines also cross the top and the bottom of the strip that lies right of an edge.
    add_crosser({tile_side, top.y}, top, edge.winding, crossers);
    add_crosser(top, bottom, edge.winding, crossers);
    add_crosser(bottom, {tile_side, bottom.y}, edge.winding, crossers);
  }
  std::sort(crossers.begin(), crossers.end(), [](const Crosser& a, const Crosser& b) { return a.first < b.first; });
  return crossers;
}

/// Notes how the winding number changes at each point of the scanlines from `base` on.
void mark_changes(std::span<const Crosser> crossers, int base, std::span<Counters> changes) {
  std::array<double, lanes> phases{};
  for (int lane = 0; lane < lanes; ++lane) {
    const double turns = (base + lane + 0.5) * std::numbers::phi;
    phases[lane] = turns - std::floor(turns);
  }
  for (const Crosser& crosser : crossers) {
    const int first = std::max(crosser.first, base), end = std::min(crosser.end, base + lanes);
    double x = crosser.x + (first - crosser.first) * crosser.slope;
    for (int lane = first - base; lane < end - base; ++lane, x += crosser.slope) {
      changes[static_cast<int>(x + phases[lane])][lane] += crosser.winding;
    }
  }
}

/// Adds the points that are inside to their pixels, and clears the changes.
void count_inside(std::span<Counters> changes, int base, std::int16_t mask, Coverage& coverage) {
  Counters winding{};
  for (int column = 0; column < tile_side; ++column) {
    Counters inside{};
    for (Counters& change : changes.subspan(column * points_per_pixel, points_per_pixel)) {
#pragma GCC unroll 1  // Unrolled, the loop is no longer vectorised.
      for (int lane = 0; lane < lanes; ++lane) {
        winding[lane] += change[lane];
        inside[lane] += (winding[lane] & mask) != 0 ? 1 : 0;
      }
      change = {};
    }
    for (int lane = 0; lane < lanes; ++lane) {
      const int depth = base + lane + column;
      if (depth < 0 || depth >= end_scanline) continue;
      coverage[depth / scanlines_per_pixel][column] +=
          static_cast<float>(inside[lane]) / (scanlines_per_pixel * points_per_pixel);
    }
  }
}

}  // namespace

Coverage sample_tangle(std::span<const WindingEdge> edges, Interior interior) {
  const std::vector<Crosser> crossers = crossers_of(edges);
  auto waiting = crossers.begin();
  std::vector<Crosser> active;
  std::vector<Counters> changes(points_per_scanline + 2);
  Coverage coverage{};
  for (int base = first_scanline; base < end_scanline; base += lanes) {
    std::erase_if(active, [&](const Crosser& crosser) { return crosser.end <= base; });
    for (; waiting != crossers.end() && waiting->first < base + lanes; ++waiting) active.push_back(*waiting);
    if (active.empty()) continue;
    throw_if_cancelled();
    mark_changes(active, base, changes);
    count_inside(changes, base, static_cast<std::int16_t>(interior.mask()), coverage);
  }
  if (interior.inverted) {
    for (auto& row : coverage) std::transform(row.begin(), row.end(), row.begin(), [](float in) { return 1 - in; });
  }
  return coverage;
}

}  // namespace kiln::contour
