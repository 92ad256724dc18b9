// An edge adds to each pixel the area of that pixel which lies to its right. The kernel has the same arithmetic.

#include "ops/vector/raster/coverage.hpp"

#include <algorithm>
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
constexpr hn::RebindToSigned<decltype(floats)> integers;
constexpr hn::RebindToUnsigned<decltype(floats)> wrapping;
using Vector = hn::Vec<decltype(floats)>;

/// Areas are integers, so that their sum does not depend on its order. On the way it may wrap around.
constexpr float whole_pixel = 1 << 30;
using AreaRow = std::array<std::uint32_t, tile_side>;
using Areas = std::array<AreaRow, tile_side>;

/// Where each row or column of a tile starts.
constexpr std::array<float, tile_side + 1> lines{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16};

HWY_INLINE Vector all(float value) { return hn::Set(floats, value); }
HWY_INLINE Vector between_0_and_1(Vector x) { return hn::Clamp(x, all(0), all(1)); }
HWY_INLINE bool is_on_side(const TileEdge& edge) { return edge.x == 0 && edge.slope == 0; }

/// The parts that some edges have in each row. Finding many and then adding them all keeps both loops simple.
class RowParts {
public:
  bool has_room() const { return count_ + 2 * tile_side <= capacity; }

  /// Takes the parts in the rows from `top` up to `bottom`.
  void cut(const TileEdge& edge, int top, int bottom) {
    const float upper = std::min(edge.from, edge.to), lower = std::max(edge.from, edge.to);
    const int first = std::max(static_cast<int>(upper), top);
    const int end = std::min(static_cast<int>(lower - in_pixels(1)) + 1, bottom);
    const auto x_at = [&](Vector y) HWY_ATTR { return hn::MulAdd(y - all(edge.from), all(edge.slope), all(edge.x)); };
    for (int row = first; row < end; row += hn::Lanes(floats)) {
      const Vector rows = all(static_cast<float>(row)) + hn::LoadU(floats, lines.data());
      const Vector y = hn::Max(rows, all(upper)), next_y = hn::Min(rows + all(1), all(lower));
      const Vector low = hn::Min(x_at(y), x_at(next_y)), high = hn::Max(x_at(y), x_at(next_y));
      const std::size_t at = count_ + (row - first);
      hn::StoreU(hn::Set(integers, row) + hn::Iota(integers, 0), integers, &row_[at]);
      hn::StoreU(low, floats, &low_[at]);
      hn::StoreU(high, floats, &high_[at]);
      hn::StoreU(all(1) / (high - low + all(least_width)), floats, &per_width_[at]);
      hn::StoreU((next_y - y) * hn::CopySign(all(whole_pixel), all(edge.to - edge.from)), floats, &cover_[at]);
    }
    count_ += std::max(end - first, 0);
  }

  /// Adds all parts, and forgets them.
  void add_to(Areas& areas) {
    for (std::size_t part = 0; part < count_; ++part) add_part(part, areas[row_[part]]);
    count_ = 0;
  }

private:
  static constexpr std::size_t capacity = 128;
  static constexpr float least_width = 1e-20f;

  /// Pixels that lie wholly to the right of the part gain exactly its cover.
  HWY_INLINE void add_part(std::size_t part, AreaRow& row) const {
    const Vector low = all(low_[part]), high = all(high_[part]);
    alignas(64) std::array<float, tile_side> gains;
    for (std::size_t x = 0; x < tile_side; x += hn::Lanes(floats)) {
      // What lies before a pixel covers all of its width, what lies within covers some, and what lies after covers
      // none.
      const Vector left = hn::LoadU(floats, &lines[x]), right = hn::LoadU(floats, &lines[x + 1]);
      const Vector enter = hn::Clamp(left, low, high), leave = hn::Clamp(right, low, high);
      const Vector within = between_0_and_1(hn::NegMulAdd(enter + leave, all(0.5f), right));
      const Vector before = enter - low, after = high - leave;
      const Vector share = hn::MulAdd(hn::NegMulAdd(within, before + after, before), all(per_width_[part]), within);
      hn::Store(share * all(cover_[part]), floats, &gains[x]);
    }
    // Highway's own conversion takes five times as many instructions, to saturate values that cannot occur.
#pragma GCC unroll 1  // Unrolled, the loop is no longer vectorised.
    for (std::size_t x = 0; x < tile_side; ++x) row[x] += static_cast<std::int32_t>(gains[x]);
  }

  std::size_t count_ = 0;
  std::array<std::int32_t, capacity> row_;
  /// A part spans `low_` to `high_` along its row. Its cover is its height as an area, and is negative if it runs up.
  std::array<float, capacity> low_, high_, per_width_, cover_;
};

/// An edge along the tile's side adds the same to a whole row. This adds that to one entry for each row.
HWY_INLINE void add_side_edge(const TileEdge& edge, AreaRow& of_rows) {
  for (std::size_t row = 0; row < tile_side; row += hn::Lanes(floats)) {
    const Vector top = hn::LoadU(floats, &lines[row]), bottom = hn::LoadU(floats, &lines[row + 1]);
    const Vector height = hn::Clamp(all(edge.to), top, bottom) - hn::Clamp(all(edge.from), top, bottom);
    const auto cover = hn::BitCast(wrapping, hn::ConvertTo(integers, height * all(whole_pixel)));
    hn::Store(hn::Load(wrapping, &of_rows[row]) + cover, wrapping, &of_rows[row]);
  }
}

void find_coverage(std::span<const TileEdge> boundary, int top, int bottom, Coverage& coverage) {
  alignas(64) AreaRow of_rows{};
  for (const TileEdge& edge : boundary) {
    if (is_on_side(edge)) add_side_edge(edge, of_rows);
  }
  alignas(64) Areas areas;
  for (int row = top; row < bottom; ++row) areas[row].fill(of_rows[row]);

  RowParts parts;
  for (const TileEdge& edge : boundary) {
    if (!is_on_side(edge)) parts.cut(edge, top, bottom);
    if (!parts.has_room()) parts.add_to(areas);
  }
  parts.add_to(areas);

  for (int row = top; row < bottom; ++row) {
    for (std::size_t x = 0; x < tile_side; x += hn::Lanes(floats)) {
      const auto area = hn::BitCast(integers, hn::Load(wrapping, &areas[row][x]));
      hn::StoreU(between_0_and_1(hn::ConvertTo(floats, area) * all(1 / whole_pixel)), floats, &coverage[row][x]);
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
