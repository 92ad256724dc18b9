#include "ops/vector/raster/spans.hpp"

#include "ops/vector/raster/tangle.hpp"

#include <kiln/engine/cancellation.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace kiln::contour {
namespace {

float in_pixels(int steps) { return static_cast<float>(steps) / steps_per_pixel; }

TileEdge tile_edge(const BandEdge& edge) {
  const auto slope = static_cast<float>((edge.x_bottom - edge.x_top) * steps_per_pixel / (edge.bottom - edge.top));
  if (edge.winding > 0) return {static_cast<float>(edge.x_top), slope, in_pixels(edge.top), in_pixels(edge.bottom)};
  return {static_cast<float>(edge.x_bottom), slope, in_pixels(edge.bottom), in_pixels(edge.top)};
}

bool on_tile_side(const BandEdge& edge) { return edge.x_top == 0 && edge.x_bottom == 0; }

/// Shows `visit` the column and the piece of an edge in each tile that it passes.
template <class Visit>
void cut_at_tiles(const BandEdge& edge, const Visit& visit) {
  Point left{edge.x_top, static_cast<double>(edge.top)}, right{edge.x_bottom, static_cast<double>(edge.bottom)};
  if (left.x > right.x) std::swap(left, right);
  Point from = left;
  for (int column = static_cast<int>(left.x / tile_side);; ++column) {
    const double side = column * tile_side, next_side = side + tile_side;
    const bool last = right.x <= next_side;
    const Point to =
        last ? right : Point{next_side, mix(left, right, (next_side - left.x) / (right.x - left.x)).y + 0.5};
    const double x0 = std::max(from.x - side, 0.0), x1 = std::max(to.x - side, 0.0);
    const auto y0 = static_cast<int>(from.y), y1 = static_cast<int>(to.y);
    if (y0 < y1) visit(column, BandEdge{x0, x1, y0, y1, edge.winding});
    if (y0 > y1) visit(column, BandEdge{x1, x0, y1, y0, edge.winding});
    if (last) return;
    from = to;
  }
}

/// The winding number down the side of a tile, as the heights at which it changes.
class SideWinding {
public:
  /// Moves on to the next side, past these edges.
  void pass(std::span<const BandEdge> edges) {
    for (const BandEdge& edge : edges) {
      changes_.emplace_back(edge.top, edge.winding);
      changes_.emplace_back(edge.bottom, -edge.winding);
    }
    std::sort(changes_.begin(), changes_.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
    for (std::size_t i = 1; i < changes_.size(); ++i) {
      if (changes_[i - 1].first == changes_[i].first) changes_[i].second += std::exchange(changes_[i - 1].second, 0);
    }
    std::erase_if(changes_, [](const auto& change) { return change.second == 0; });
  }

  /// Edges along the side that stand for all those further left.
  std::vector<BandEdge> edges() const {
    std::vector<BandEdge> along;
    int winding = 0;
    for (std::size_t i = 1; i < changes_.size(); ++i) {
      winding += changes_[i - 1].second;
      if (winding != 0) along.push_back({0, 0, changes_[i - 1].first, changes_[i].first, winding});
    }
    return along;
  }

private:
  std::vector<std::pair<int, int>> changes_;
};

Coverage coverage_within(std::span<const BandEdge> boundary) {
  Cells cells{};
  for (const BandEdge& edge : boundary) accumulate(std::array{tile_edge(edge)}, 0, tile_side, cells);
  Coverage coverage{};
  for (int row = 0; row < tile_side; ++row) {
    std::uint32_t area = 0;
    for (int column = 0; column < tile_side; ++column) {
      area += cells[row][column];
      coverage[row][column] = static_cast<std::int32_t>(area) / double{whole_pixel};
    }
  }
  return coverage;
}

/// A boundary of at most one edge to a pixel that gives the same coverage.
std::vector<BandEdge> boundary_giving(const Coverage& coverage) {
  std::vector<BandEdge> boundary;
  for (int row = 0; row < tile_side; ++row) {
    const int top = row * steps_per_pixel;
    int before = 0;
    for (int column = 0; column < tile_side; ++column) {
      const auto height = static_cast<int>(std::lround(std::clamp(coverage[row][column], 0.0, 1.0) * steps_per_pixel));
      const int rise = height - std::exchange(before, height);
      const double x = column;
      if (rise != 0) boundary.push_back({x, x, top, top + std::abs(rise), rise > 0 ? 1 : -1});
    }
  }
  return boundary;
}

}  // namespace

/// How much of each row's height is inside, at the side of a tile.
class SpanCutter::RowCover {
public:
  void add(const BandEdge& edge) {
    add_below(edge.top, edge.winding);
    add_below(edge.bottom, -edge.winding);
  }

  /// Appends as few edges along the side as give that cover.
  void append_edges(std::vector<TileEdge>& edges) const {
    std::int64_t cover = 0;
    bool reaches_row = false;
    for (int row = 0; row < tile_side; ++row) {
      cover += changes_[row];
      const float height = in_pixels(static_cast<int>(std::clamp<std::int64_t>(cover, 0, steps_per_pixel)));
      const auto top = static_cast<float>(row);
      if (reaches_row) {
        edges.back().to = top + height;
      } else if (height > 0) {
        edges.push_back({.from = top + 1 - height, .to = top + 1});
      }
      reaches_row = reaches_row ? height == 1 : height > 0;
    }
  }

private:
  void add_below(int y, std::int64_t winding) {
    const int row = y / steps_per_pixel, above = y % steps_per_pixel;
    changes_[row] += winding * (steps_per_pixel - above);
    changes_[row + 1] += winding * above;
  }

  /// From each row to the next.
  std::array<std::int64_t, tile_side + 2> changes_{};
};

std::vector<Span> SpanCutter::cut(std::span<const BandEdge> edges, Interior interior) {
  const auto boundary = sweep_.boundary(edges, interior, 512 + 2 * edges.size());
  boundary ? add_boundary(*boundary) : add_tangle(edges, interior);
  return std::exchange(spans_, {});
}

/// Goes along the band, and shows `visit` each tile that has edges, and each stretch of tiles that has none.
template <class Visit>
void SpanCutter::for_each_stretch(std::span<const BandEdge> edges, const Visit& visit) {
  constexpr std::int64_t piece_operations = 10;
  CancellationCheck check;
  pieces_.clear();
  for (const BandEdge& edge : edges) {
    cut_at_tiles(edge, [&](int column, const BandEdge& piece) {
      check.after(piece_operations);
      pieces_.push_back({column, piece});
    });
  }
  // Stable, so that edges which follow each other still do.
  std::stable_sort(pieces_.begin(), pieces_.end(), [&](const Piece& a, const Piece& b) {
    check.after(piece_operations);
    return a.column < b.column;
  });
  auto piece = pieces_.begin();
  for (int column = 0; column < columns_;) {
    in_tile_.clear();
    for (; piece != pieces_.end() && piece->column == column; ++piece) in_tile_.push_back(piece->edge);
    const int next_with_edges = piece == pieces_.end() ? columns_ : std::min(piece->column, columns_);
    const int end = in_tile_.empty() ? next_with_edges : column + 1;
    check.after(piece_operations * std::ssize(in_tile_));
    visit(column, end, in_tile_);
    column = end;
  }
}

void SpanCutter::add_boundary(std::span<const BandEdge> boundary) {
  RowCover cover;
  for_each_stretch(boundary, [&](int first, int end, const auto& pieces) { add_span(first, end, pieces, cover); });
}

void SpanCutter::add_tangle(std::span<const BandEdge> edges, Interior interior) {
  SideWinding side;
  for_each_stretch(edges, [&](int first, int end, const auto& pieces) {
    std::vector<BandEdge> local = side.edges();
    local.insert(local.end(), pieces.begin(), pieces.end());
    add_untangled(first, end, local, interior);
    side.pass(pieces);
  });
}

void SpanCutter::add_untangled(int first, int end, std::span<const BandEdge> edges, Interior interior) {
  throw_if_cancelled();
  RowCover cover;
  // Up to here a sweep takes less time than sampling.
  const auto boundary = sweep_.boundary(edges, interior, 8192 + 8 * edges.size());
  if (boundary && boundary->size() <= edges.size() + tile_side * tile_side) {
    return add_span(first, end, *boundary, cover);
  }
  // Crossings can be many more than edges, and memory must not follow them.
  add_span(first, end, boundary_giving(boundary ? coverage_within(*boundary) : sample_tangle(edges, interior)), cover);
}

/// `cover` is that at the span's left side, and is left as that at its right.
void SpanCutter::add_span(int first, int end, std::span<const BandEdge> boundary, RowCover& cover) {
  const auto first_edge = static_cast<std::uint32_t>(edges_.size());
  for (const BandEdge& edge : boundary) {
    if (on_tile_side(edge)) cover.add(edge);
  }
  cover.append_edges(edges_);
  const bool side_covered = edges_.size() == first_edge + 1 && edges_.back().from == 0 && edges_.back().to == tile_side;
  for (const BandEdge& edge : boundary) {
    if (on_tile_side(edge)) continue;
    edges_.push_back(tile_edge(edge));
    cover.add(edge);
  }

  const auto count = static_cast<std::uint32_t>(edges_.size() - first_edge);
  if (side_covered && count == 1) {
    edges_.pop_back();
    spans_.push_back({first, end});
  } else if (count > 0) {
    spans_.push_back({first, end, first_edge, count});
  }
}

}  // namespace kiln::contour
