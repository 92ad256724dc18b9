#include "ops/volume/weighted_sum.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/volume/weighted_sum.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <kiln/engine/highway.hpp>

HWY_BEFORE_NAMESPACE();
namespace kiln::volume::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Sums for `Rows` rows of `Count` vectors, in registers. They are independent, and so hide each other's latency.
template <std::size_t Rows, std::size_t Count, class Tag>
struct Block {
  static constexpr Tag tag{};
  static constexpr std::size_t lanes = hn::MaxLanes(tag);

  hn::Vec<Tag> sums[Rows * Count];

  HWY_INLINE Block() {
    for (auto& sum : sums) sum = hn::Zero(tag);
  }

  /// Unaligned loads are slower than multiplications, so each serves every row that it bears on.
  template <std::size_t Length = Column::most_weights>
  HWY_INLINE void add(std::span<const float> column, const float* in, std::ptrdiff_t row_stride) {
    if constexpr (Length > 1) {
      if (column.size() < Length) return add<Length - 1>(column, in, row_stride);
    }
    hn::Vec<Tag> weights[Length];
    for (std::size_t k = 0; k < Length; ++k) weights[k] = hn::Set(tag, column[k]);
#pragma GCC unroll 16
    for (std::size_t y = 0; y < Rows + Length - 1; ++y, in += row_stride) {
#pragma GCC unroll 16
      for (std::size_t i = 0; i < Count; ++i) {
        const auto samples = hn::LoadU(tag, in + i * lanes);
        for (std::size_t row = y < Length ? 0 : y - Length + 1; row <= y && row < Rows; ++row) {
          sums[row * Count + i] = hn::MulAdd(weights[y - row], samples, sums[row * Count + i]);
        }
      }
    }
  }

  HWY_INLINE void store(float* out, std::ptrdiff_t row_stride) const {
    for (std::size_t i = 0; i < Rows * Count; ++i)
      hn::StoreU(sums[i], tag, out + i / Count * row_stride + i % Count * lanes);
  }
};

/// Returns false if the output is smaller than a block. The last blocks move back to end where it does.
template <std::size_t Rows, std::size_t Count, class Tag>
bool sum_in_blocks(const Sum& sum, const ConstFloats& in, const Floats& out) {
  using Sums = Block<Rows, Count, Tag>;
  const std::size_t step = Count * Sums::lanes, width = out.row_floats(), height = out.region.height;
  if (width < step || height < Rows) return false;
  for (std::int64_t z = 0; z < out.region.depth; ++z) {
    for (std::size_t next_y = 0; next_y < height; next_y += Rows) {
      const auto y = static_cast<std::int64_t>(std::min(next_y, height - Rows));
      const float* from = in.row(in.region.y + y, in.region.z + z);
      float* to = out.row(out.region.y + y, out.region.z + z);
      for (std::size_t next_x = 0; next_x < width; next_x += step) {
        const std::size_t x = std::min(next_x, width - step);
        Sums total;
        for (const Column& column : sum) total.add(column.weights, from + x + column.offset, in.row_stride);
        total.store(to + x, out.row_stride);
      }
    }
  }
  return true;
}

void sum_region(const Sum& sum, const ConstFloats& in, const Floats& out) {
  using Whole = hn::CappedTag<float, 16>;
  if (sum_in_blocks<4, 2, Whole>(sum, in, out) || sum_in_blocks<1, 4, Whole>(sum, in, out)) return;
  sum_in_blocks<1, 1, hn::CappedTag<float, 1>>(sum, in, out);
}

}  // namespace kiln::volume::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::volume {

void weighted_sum(Simd simd, const Sum& sum, const ConstFloats& in, const Floats& out) {
  KILN_SIMD(simd, sum_region)(sum, in, out);
}

}  // namespace kiln::volume
#endif
