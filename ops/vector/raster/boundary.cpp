#include "ops/vector/raster/boundary.hpp"

#include "ops/vector/raster/coverage.hpp"
#include "ops/vector/raster/tangle.hpp"

#include <kiln/engine/cancellation.hpp>
#include <kiln/engine/error.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace kiln::contour {
namespace {

TileEdge tile_edge(const WindingEdge& edge) {
  const auto slope = static_cast<float>((edge.x_bottom - edge.x_top) * steps_per_pixel / (edge.bottom - edge.top));
  if (edge.winding > 0) return {static_cast<float>(edge.x_top), slope, in_pixels(edge.top), in_pixels(edge.bottom)};
  return {static_cast<float>(edge.x_bottom), slope, in_pixels(edge.bottom), in_pixels(edge.top)};
}

/// Edges along a tile's left side that give the winding numbers there, from top to bottom. Some may add 0.
void find_side_edges(const TileContours& tile, std::vector<WindingEdge>& edges) {
  // At first each edge holds only its top, and how the winding number changes there.
  edges.assign(1, {.winding = tile.backdrop});
  for (const Strand& strand : tile.strands) {
    if (strand.entry == Side::left) edges.push_back({.top = tile.points[strand.first_point].y, .winding = -1});
    if (strand.exit == Side::left) edges.push_back({.top = tile.points[strand.last_point].y, .winding = 1});
  }
  std::ranges::sort(edges, {}, &WindingEdge::top);
  int winding = 0;
  for (std::size_t i = 0; i < edges.size(); ++i) {
    edges[i].winding = winding += edges[i].winding;
    edges[i].bottom = i + 1 < edges.size() ? edges[i + 1].top : steps_per_tile;
  }
  std::erase_if(edges, [](const WindingEdge& edge) { return edge.top == edge.bottom; });
}

/// Appends a boundary of at most one edge to a pixel that gives this coverage.
void add_boundary_giving(const Coverage& coverage, std::vector<TileEdge>& boundary) {
  for (int row = 0; row < tile_side; ++row) {
    const auto top = static_cast<float>(row);
    int before = 0;
    for (int column = 0; column < tile_side; ++column) {
      const auto height = static_cast<int>(std::lrint(coverage[row][column] * steps_per_pixel));
      const int rise = height - std::exchange(before, height);
      const float x = static_cast<float>(column), bottom = top + in_pixels(std::abs(rise));
      if (rise != 0) boundary.push_back(rise > 0 ? TileEdge{x, 0, top, bottom} : TileEdge{x, 0, bottom, top});
    }
  }
}

/// Whether there are more edges than a tile has pixels, or several times as many as there are pixels around them.
bool outnumber_pixels(std::span<const TileEdge> edges) {
  constexpr std::size_t few = 24;
  constexpr float most_per_pixel = 2;
  if (edges.size() <= few) return false;
  if (edges.size() > tile_side * tile_side) return true;
  float left = tile_side, right = 0, top = tile_side, bottom = 0;
  for (const TileEdge& edge : edges) {
    const float end = edge.x + (edge.to - edge.from) * edge.slope;
    left = std::min({left, edge.x, end});
    right = std::max({right, edge.x, end});
    top = std::min({top, edge.from, edge.to});
    bottom = std::max({bottom, edge.from, edge.to});
  }
  return static_cast<float>(edges.size()) > most_per_pixel * (right - left + 2) * (bottom - top + 1);
}

/// Replaces the edges from `first` on if they outnumber the pixels. Memory and the time to paint then stay bounded.
void simplify(std::vector<TileEdge>& boundary, std::size_t first) {
  if (!outnumber_pixels(std::span{boundary}.subspan(first))) return;
  Coverage coverage;
  find_coverage(std::span{boundary}.subspan(first), 0, tile_side, best_simd(), coverage);
  boundary.resize(first);
  add_boundary_giving(coverage, boundary);
}

}  // namespace

void BoundaryFinder::add_boundary(const TileContours& tile, Interior interior, std::vector<TileEdge>& boundary) {
  const std::size_t first = boundary.size();
  tracer_.trace(tile, interior, boundary) ? simplify(boundary, first)
                                          : add_boundary(edges_of(tile), interior, boundary);
}

void BoundaryFinder::add_boundary(std::span<const WindingEdge> edges, Interior interior,
                                  std::vector<TileEdge>& boundary) {
  throw_if_cancelled();
  // Up to here a sweep takes less time than sampling.
  const auto swept = sweep_.boundary(edges, interior, 8192 + 8 * edges.size());
  if (!swept) return add_boundary_giving(sample_tangle(edges, interior), boundary);
  const std::size_t first = boundary.size();
  for (const WindingEdge& edge : *swept) boundary.push_back(tile_edge(edge));
  simplify(boundary, first);
}

std::span<const WindingEdge> BoundaryFinder::exact_boundary(const TileContours& tile, Interior interior) {
  const std::span<const WindingEdge> edges = edges_of(tile);
  const auto swept = sweep_.boundary(edges, interior, 1'000'000 + 16 * edges.size());
  if (!swept) throw Error("a clip path of several shapes crosses itself too often");
  return *swept;
}

/// The edges of the strands, after some along the left side that stand for everything further left.
std::span<const WindingEdge> BoundaryFinder::edges_of(const TileContours& tile) {
  find_side_edges(tile, edges_);
  for (const Strand& strand : tile.strands) {
    for (std::uint32_t i = strand.first_point; i < strand.last_point; ++i) {
      const TilePoint from = tile.points[i], to = tile.points[i + 1];
      if (from.y < to.y) edges_.push_back({in_pixels(from.x), in_pixels(to.x), from.y, to.y, 1});
      if (from.y > to.y) edges_.push_back({in_pixels(to.x), in_pixels(from.x), to.y, from.y, -1});
    }
  }
  return edges_;
}

}  // namespace kiln::contour
