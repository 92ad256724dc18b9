#include "ops/vector/raster/edges.hpp"

#include <algorithm>

namespace kiln::contour {
namespace {

/// The part of a pixel's width that lies right of a line, averaged along the line, which spans `low` to `high` from
/// the pixel's left side and touches the pixel. The kernel has the same arithmetic.
float share_right_of(float low, float high) {
  const float enter = std::max(low, 0.0f), leave = std::min(high, 1.0f);
  const float within = 1 - (enter + leave) / 2;
  return low >= 0 && high <= 1 ? within : (enter - low + (leave - enter) * within) / (high - low);
}

std::uint32_t wrapped(float area) { return static_cast<std::uint32_t>(static_cast<std::int32_t>(area)); }

void add_to_row(float low, float high, float cover, Cells::value_type& row) {
  std::uint32_t before = 0;
  int column = static_cast<int>(low);
  for (; static_cast<float>(column) < high; ++column) {
    const auto left = static_cast<float>(column);
    const std::uint32_t area = wrapped(cover * share_right_of(low - left, high - left));
    row[column] += area - before;
    before = area;
  }
  row[column] += wrapped(cover) - before;
}

}  // namespace

void accumulate(std::span<const TileEdge> edges, int top, int bottom, Cells& cells) {
  for (const TileEdge& edge : edges) {
    const auto x_at = [&](float y) {
      return std::min(std::max(edge.x + (y - edge.from) * edge.slope, 0.0f), float{tile_side});
    };
    const float unit = edge.from < edge.to ? whole_pixel : -whole_pixel;
    const float end = std::min(std::max(edge.from, edge.to), static_cast<float>(bottom));
    float y = std::max(std::min(edge.from, edge.to), static_cast<float>(top));
    float x = x_at(y);
    for (int row = static_cast<int>(y); y < end; ++row) {
      const float next_y = std::min(static_cast<float>(row + 1), end), next_x = x_at(next_y);
      add_to_row(std::min(x, next_x), std::max(x, next_x), (next_y - y) * unit, cells[row]);
      x = next_x;
      y = next_y;
    }
  }
}

}  // namespace kiln::contour
