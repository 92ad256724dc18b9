// An edge adds to each pixel the area of that pixel which lies to its right. The kernel has the same arithmetic.

#include "ops/vector/raster/coverage.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/vector/raster/coverage.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <kiln/engine/highway.hpp>

HWY_BEFORE_NAMESPACE();
namespace kiln::contour::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
constexpr hn::CappedTag<float, tile_side> floats;
using Vector = hn::Vec<decltype(floats)>;

/// Areas are integers, so that their sum does not depend on its order. On the way it may wrap around.
constexpr float whole_pixel = 1 << 30;
using AreaRow = std::array<std::uint32_t, tile_side>;

HWY_INLINE std::uint32_t as_area(float area) { return static_cast<std::uint32_t>(static_cast<std::int32_t>(area)); }
HWY_INLINE Vector between_0_and_1(Vector x) { return hn::Clamp(x, hn::Zero(floats), hn::Set(floats, 1)); }

/// Adds a line that goes from one x to another within a row. Pixels that lie wholly to its right gain exactly `cover`.
HWY_INLINE void add_to_row(AreaRow& row, float cover, float x, float next_x) {
  static constexpr std::array<float, tile_side + 1> sides{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};
  constexpr float least_width = 1e-20f;
  const Vector low = hn::Set(floats, std::min(x, next_x)), high = hn::Set(floats, std::max(x, next_x));
  const Vector per_width = hn::Set(floats, 1 / (std::abs(next_x - x) + least_width));
  alignas(64) std::array<float, tile_side> areas;
  for (std::size_t i = 0; i < tile_side; i += hn::Lanes(floats)) {
    // The line has a part before the pixel, which covers all of it, a part within, and a part after, which covers none.
    const Vector left = hn::LoadU(floats, &sides[i]), right = hn::LoadU(floats, &sides[i + 1]);
    const Vector enter = hn::Clamp(left, low, high), leave = hn::Clamp(right, low, high);
    const Vector within = between_0_and_1(hn::NegMulAdd(enter + leave, hn::Set(floats, 0.5f), right));
    const Vector before = enter - low, after = high - leave;
    const Vector share = hn::MulAdd(hn::NegMulAdd(within, before + after, before), per_width, within);
    hn::Store(share * hn::Set(floats, cover), floats, &areas[i]);
  }
  // Highway's own conversion takes five times as many instructions, to saturate values that cannot occur.
#pragma GCC unroll 1  // Unrolled, the loop is no longer vectorised.
  for (std::size_t i = 0; i < tile_side; ++i) row[i] += as_area(areas[i]);
}

/// Shows `visit` each row from `top` up to `bottom` that an edge passes, with its cover there, and the heights at which
/// it enters and leaves.
template <class Visit>
HWY_INLINE void for_each_row(const TileEdge edge, float top, float bottom, const Visit& visit) {
  const float unit = std::copysign(whole_pixel, edge.to - edge.from);
  const float end = std::min(std::max(edge.from, edge.to), bottom);
  float y = std::max(std::min(edge.from, edge.to), top);
  for (int row = static_cast<int>(y); y < end; ++row) {
    const float next_y = std::min(static_cast<float>(row + 1), end);
    visit(row, (next_y - y) * unit, y, next_y);
    y = next_y;
  }
}

void find_coverage(std::span<const TileEdge> boundary, int top, int bottom, Coverage& coverage) {
  const auto top_y = static_cast<float>(top), bottom_y = static_cast<float>(bottom);
  const auto on_side = [](const TileEdge& edge) { return edge.x == 0 && edge.slope == 0; };

  // An edge along the tile's side adds the same to a whole row.
  std::array<std::uint32_t, tile_side> side{};
  for (const TileEdge& edge : boundary) {
    if (!on_side(edge)) continue;
    for_each_row(edge, top_y, bottom_y,
                 [&](int row, float cover, float /*y*/, float /*next_y*/) HWY_ATTR { side[row] += as_area(cover); });
  }
  alignas(64) std::array<AreaRow, tile_side> areas;
  for (int row = top; row < bottom; ++row) areas[row].fill(side[row]);

  for (const TileEdge edge : boundary) {
    if (on_side(edge)) continue;
    for_each_row(edge, top_y, bottom_y, [&](int row, float cover, float y, float next_y) HWY_ATTR {
      add_to_row(areas[row], cover, edge.x + (y - edge.from) * edge.slope, edge.x + (next_y - edge.from) * edge.slope);
    });
  }

  const hn::RebindToUnsigned<decltype(floats)> wrapping;
  for (int row = top; row < bottom; ++row) {
    for (std::size_t x = 0; x < tile_side; x += hn::Lanes(floats)) {
      const auto area = hn::BitCast(hn::RebindToSigned<decltype(floats)>{}, hn::Load(wrapping, &areas[row][x]));
      hn::StoreU(between_0_and_1(hn::ConvertTo(floats, area) * hn::Set(floats, 1 / whole_pixel)), floats,
                 &coverage[row][x]);
    }
  }
}

}  // namespace kiln::contour::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::contour {

void find_coverage(std::span<const TileEdge> boundary, int top, int bottom, Simd simd, Coverage& coverage) {
  KILN_SIMD(simd, find_coverage)(boundary, top, bottom, coverage);
}

}  // namespace kiln::contour
#endif
