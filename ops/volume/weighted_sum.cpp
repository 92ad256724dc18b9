#include "ops/volume/weighted_sum.hpp"

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/volume/weighted_sum.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "engine/highway.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::volume::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

/// Computes `Count` neighbouring vectors, whose sums are independent and so hide each other's latency.
template <std::size_t Count, class Tag>
HWY_INLINE void sum_vectors(Tag tag, std::span<const Terms> sums, const float* in, float* out) {
  const std::size_t lanes = hn::Lanes(tag);
  hn::Vec<Tag> total[Count];
  for (auto& vector : total) vector = hn::Zero(tag);
  for (const Terms& terms : sums) {
    hn::Vec<Tag> sum[Count];
    for (auto& vector : sum) vector = hn::Zero(tag);
    for (const Term& term : terms) {
      const auto weight = hn::Set(tag, term.weight);
      const float* samples = in + term.offset;
      for (std::size_t i = 0; i < Count; ++i) sum[i] = hn::MulAdd(weight, hn::LoadU(tag, samples + i * lanes), sum[i]);
    }
    for (std::size_t i = 0; i < Count; ++i) total[i] = hn::Add(total[i], sum[i]);
  }
  for (std::size_t i = 0; i < Count; ++i) hn::StoreU(total[i], tag, out + i * lanes);
}

/// The rows must hold at least `Count` vectors. A row's last step moves back to end with the row.
template <std::size_t Count, class Tag>
void sum_rows(Tag tag, std::span<const Terms> sums, const ConstFloats& in, const Floats& out) {
  const std::size_t step = Count * hn::Lanes(tag), length = out.row_floats();
  for (std::int64_t z = 0; z < out.region.depth; ++z) {
    for (std::int64_t y = 0; y < out.region.height; ++y) {
      const float* from = in.row(in.region.y + y, in.region.z + z);
      float* to = out.row(out.region.y + y, out.region.z + z);
      for (std::size_t next = 0; next < length; next += step) {
        const std::size_t start = std::min(next, length - step);
        sum_vectors<Count>(tag, sums, from + start, to + start);
      }
    }
  }
}

void sum_block(std::span<const Terms> sums, const ConstFloats& in, const Floats& out) {
  const hn::ScalableTag<float> whole;
  const std::size_t vectors = out.row_floats() / hn::Lanes(whole);
  if (vectors >= 8) return sum_rows<8>(whole, sums, in, out);
  if (vectors >= 1) return sum_rows<1>(whole, sums, in, out);
  sum_rows<1>(hn::CappedTag<float, 1>{}, sums, in, out);
}

}  // namespace kiln::volume::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::volume {

void weighted_sum(Simd simd, std::span<const Terms> sums, const ConstFloats& in, const Floats& out) {
  KILN_SIMD(simd, sum_block)(sums, in, out);
}

}  // namespace kiln::volume
#endif
