#include "ops/blur/filter_loops.hpp"

#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/blur/filter_loops.cpp"
#include <hwy/foreach_target.h>

#include "engine/highway.hpp"

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

/// Sums whole blocks of `Vectors` vectors from `i` on, and returns where it stopped.
template <std::size_t Vectors, class D>
HWY_INLINE std::size_t sum_blocks(D d, const float* const* rows, const float* weights, int taps, float* out,
                                  std::size_t i, std::size_t count) {
  constexpr std::size_t lanes = hn::MaxLanes(D{});
  for (; i + Vectors * lanes <= count; i += Vectors * lanes) {
    hn::Vec<D> sums[Vectors];
    for (auto& sum : sums) sum = hn::Zero(d);
    for (int k = 0; k < taps; ++k) {
      const auto weight = hn::Set(d, weights[k]);
      for (std::size_t v = 0; v < Vectors; ++v)
        sums[v] = hn::MulAdd(weight, hn::LoadU(d, rows[k] + i + v * lanes), sums[v]);
    }
    for (std::size_t v = 0; v < Vectors; ++v) hn::StoreU(sums[v], d, out + i + v * lanes);
  }
  return i;
}

void weighted_sum(const float* const* rows, const float* weights, int taps, float* out, std::size_t count) {
  const hn::ScalableTag<float> d;
  // Eight independent sums hide the latency of two multiply-add units.
  std::size_t i = sum_blocks<8>(d, rows, weights, taps, out, 0, count);
  i = sum_blocks<1>(d, rows, weights, taps, out, i, count);
  sum_blocks<1>(hn::CappedTag<float, 1>{}, rows, weights, taps, out, i, count);
}

/// A pixel at a time, in vectors of the largest power of two that divides its channels.
template <int Channels>
void resample_row(const AxisFilter& filter, const float* in, float* out, PixelRange outputs) {
  const hn::CappedTag<float, Channels & -Channels> d;
  constexpr int lanes = hn::MaxLanes(d), vectors = Channels / lanes;
  const int taps = filter.taps;
  std::int64_t phase = filter.phase(outputs.first);
  for (std::int64_t x = outputs.first; x <= outputs.last; ++x, out += Channels) {
    const float* weights = &filter.weights[phase * taps];
    decltype(hn::Zero(d)) sums[vectors];
    for (auto& sum : sums) sum = hn::Zero(d);
    for (int k = 0; k < taps; ++k) {
      const auto weight = hn::Set(d, weights[k]);
      for (int v = 0; v < vectors; ++v)
        sums[v] = hn::MulAdd(weight, hn::LoadU(d, in + k * Channels + v * lanes), sums[v]);
    }
    for (int v = 0; v < vectors; ++v) hn::StoreU(sums[v], d, out + v * lanes);
    if (++phase < filter.up) continue;
    phase = 0;
    in += filter.down * Channels;
  }
}

void filter_row(const AxisFilter& filter, const float* in, float* out, PixelRange outputs, int channels) {
  if (filter.resamples()) {
    constexpr std::array by_channels{&resample_row<1>, &resample_row<2>, &resample_row<3>, &resample_row<4>};
    return by_channels.at(channels - 1)(filter, in, out, outputs);
  }
  std::array<const float*, most_filter_taps> shifted{};
  for (int k = 0; k < filter.taps; ++k) shifted.at(k) = in + k * channels;
  weighted_sum(shifted.data(), filter.weights.data(), filter.taps, out, (outputs.last - outputs.first + 1) * channels);
}

}  // namespace

FilterLoops target_filter_loops() { return {&weighted_sum, &filter_row}; }

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

FilterLoops filter_loops(Simd simd) { return KILN_SIMD(simd, target_filter_loops)(); }

}  // namespace kiln
#endif
