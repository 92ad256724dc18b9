#include "ops/blur/filter_loops.hpp"

#include <algorithm>
#include <array>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/blur/filter_loops.cpp"
#include <hwy/foreach_target.h>

#include <kiln/engine/highway.hpp>

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t all_lanes = hn::MaxLanes(hn::ScalableTag<float>{});

/// Covers `count` floats with calls of `blocks.operator()<V>(d, i)`. Each makes whole blocks of V vectors from `i` on,
/// and returns where it stopped. The last vector overlaps the one before it, as single floats take as long as vectors.
template <int Vectors, class Blocks>
HWY_INLINE void cover(std::size_t count, const Blocks& blocks) {
  const hn::ScalableTag<float> d;
  if (count < all_lanes) return static_cast<void>(blocks.template operator()<1>(hn::CappedTag<float, 1>{}, 0));
  for (std::size_t i = blocks.template operator()<Vectors>(d, 0); i < count;) {
    i = blocks.template operator()<1>(d, std::min(i, count - all_lanes));
  }
}

/// Eight independent sums hide the latency of two multiply-add units.
constexpr int sums_at_once = 8;

/// Sums whole blocks of `Vectors` vectors from `i` on, and returns where it stopped.
template <std::size_t Vectors, class D>
HWY_INLINE std::size_t sum_blocks(D d, const float* const* rows, const float* weights, int taps, float* out,
                                  std::size_t i, std::size_t count, Prefetcher& prefetcher) {
  constexpr std::size_t lanes = hn::MaxLanes(D{});
  for (; i + Vectors * lanes <= count; i += Vectors * lanes) {
    prefetcher.after(Vectors * lanes);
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

HWY_FLATTEN void weighted_sum(const float* const* rows, const float* weights, int taps, float* out, std::size_t count,
                              Prefetcher& prefetcher) {
  cover<sums_at_once>(count, [&]<int Vectors>(auto d, std::size_t i) HWY_ATTR {
    return sum_blocks<Vectors>(d, rows, weights, taps, out, i, count, prefetcher);
  });
}

/// Adds `Taps` taps of a row to some neighbouring sums. The taps lie a whole vector apart, so the sums share their
/// loads.
template <int Taps, int Vectors, class D>
HWY_INLINE void add_taps(D d, const float* in, const float* weights, int weight_step, hn::Vec<D> (&sums)[Vectors]) {
  hn::Vec<D> factors[Taps];
  for (int k = 0; k < Taps; ++k) factors[k] = hn::Set(d, weights[k * weight_step]);
#pragma GCC unroll 16
  for (int at = 0; at < Vectors + Taps - 1; ++at) {
    const auto samples = hn::LoadU(d, in + at * all_lanes);
#pragma GCC unroll 4
    for (int k = 0; k < Taps; ++k) {
      if (at - k >= 0 && at - k < Vectors) sums[at - k] = hn::MulAdd(factors[k], samples, sums[at - k]);
    }
  }
}

/// As `sum_blocks`, along a row in which a vector holds a whole number of pixels. Most of such a row's loads straddle
/// cache lines, and would take longer than the arithmetic if each tap had its own.
template <int Vectors, class D>
HWY_INLINE std::size_t shift_blocks(D d, const AxisFilter& filter, int channels, const float* in, float* out,
                                    std::size_t i, std::size_t count, Prefetcher& prefetcher) {
  constexpr std::size_t lanes = hn::MaxLanes(D{});
  const int period = static_cast<int>(all_lanes) / channels, taps = filter.taps;
  const float* weights = filter.weights.data();
  for (; i + Vectors * lanes <= count; i += Vectors * lanes) {
    prefetcher.after(Vectors * lanes);
    hn::Vec<D> sums[Vectors];
    for (auto& sum : sums) sum = hn::Zero(d);
    for (int phase = 0; phase < period; ++phase) {
      const auto add = [&]<int Taps>(int k)
                           HWY_ATTR { add_taps<Taps>(d, in + i + k * channels, weights + k, period, sums); };
      int k = phase;
      for (; k + 3 * period < taps; k += 4 * period) add.template operator()<4>(k);
      if (k + 2 * period < taps) {
        add.template operator()<3>(k);
      } else if (k + period < taps) {
        add.template operator()<2>(k);
      } else if (k < taps) {
        add.template operator()<1>(k);
      }
    }
    for (int v = 0; v < Vectors; ++v) hn::StoreU(sums[v], d, out + i + v * lanes);
  }
  return i;
}

HWY_FLATTEN void shifted_sums(const AxisFilter& filter, int channels, const float* in, float* out, std::size_t count,
                              Prefetcher& prefetcher) {
  cover<sums_at_once>(count, [&]<int Vectors>(auto d, std::size_t i) HWY_ATTR {
    return shift_blocks<Vectors>(d, filter, channels, in, out, i, count, prefetcher);
  });
}

/// As `sum_blocks`, for a group of rows.
template <int Vectors, class D>
HWY_INLINE std::size_t slide_blocks(D d, const float* const* rows, const float* weights, int taps, const RowGroup& out,
                                    std::size_t i, std::size_t count, Prefetcher& prefetcher) {
  constexpr std::size_t lanes = hn::MaxLanes(D{});
  for (; i + Vectors * lanes <= count; i += Vectors * lanes) {
    prefetcher.after(rows_at_once * Vectors * lanes);
    hn::Vec<D> sums[rows_at_once][Vectors];
    for (auto& row : sums) {
      for (auto& sum : row) sum = hn::Zero(d);
    }
    const auto add_row = [&](int row, int first, int last) HWY_ATTR {
      hn::Vec<D> samples[Vectors];
      for (int v = 0; v < Vectors; ++v) samples[v] = hn::LoadU(d, rows[row] + i + v * lanes);
      for (int j = 0; j < rows_at_once; ++j) {
        if (j < first || j > last) continue;
        const auto weight = hn::Set(d, weights[row - j]);
        for (int v = 0; v < Vectors; ++v) sums[j][v] = hn::MulAdd(weight, samples[v], sums[j][v]);
      }
    };
    constexpr int last = rows_at_once - 1;
#pragma GCC unroll 4
    for (int row = 0; row < last; ++row) add_row(row, 0, row);
    for (int row = last; row < taps; ++row) add_row(row, 0, last);
#pragma GCC unroll 4
    for (int past = 0; past < last; ++past) add_row(taps + past, past + 1, last);
    for (int j = 0; j < rows_at_once; ++j) {
      for (int v = 0; v < Vectors; ++v) hn::StoreU(sums[j][v], d, out[j] + i + v * lanes);
    }
  }
  return i;
}

HWY_FLATTEN void sliding_sums(const float* const* rows, const float* weights, int taps, const RowGroup& out,
                              std::size_t count, Prefetcher& prefetcher) {
  // AVX-512 has twice the registers.
  cover<(all_lanes > 8 ? 4 : 2)>(count, [&]<int Vectors>(auto d, std::size_t i) HWY_ATTR {
    return slide_blocks<Vectors>(d, rows, weights, taps, out, i, count, prefetcher);
  });
}

/// Makes `Pixels` pixels of one phase, which lie `in_step` and `out_step` floats apart. Each is summed in vectors of
/// the largest power of two that divides its channels.
template <int Channels, int Pixels>
HWY_INLINE void resample_pixels(const float* weights, int taps, const float* in, std::ptrdiff_t in_step, float* out,
                                std::ptrdiff_t out_step) {
  const hn::CappedTag<float, Channels & -Channels> d;
  constexpr int lanes = hn::MaxLanes(d), vectors = Channels / lanes;
  decltype(hn::Zero(d)) sums[Pixels * vectors];
  for (auto& sum : sums) sum = hn::Zero(d);
  for (int k = 0; k < taps; ++k, in += Channels) {
    const auto weight = hn::Set(d, weights[k]);
    for (int i = 0; i < Pixels * vectors; ++i) {
      sums[i] = hn::MulAdd(weight, hn::LoadU(d, in + i / vectors * in_step + i % vectors * lanes), sums[i]);
    }
  }
  for (int i = 0; i < Pixels * vectors; ++i) hn::StoreU(sums[i], d, out + i / vectors * out_step + i % vectors * lanes);
}

/// A phase at a time, and several pixels at once, which share their weights and hide each other's latency.
template <int Channels>
void resample_row(const AxisFilter& filter, const float* in, float* out, Interval outputs) {
  constexpr int together = Channels == 3 ? 4 : 8;
  const std::ptrdiff_t in_step = filter.down * Channels, out_step = filter.up * Channels;
  for (std::int64_t first = outputs.start; first < outputs.end() && first < outputs.start + filter.up; ++first) {
    const float* weights = filter.weights_for(first);
    const float* from = in + (filter.first_tap(first) - filter.first_tap(outputs.start)) * Channels;
    float* to = out + (first - outputs.start) * Channels;
    const std::int64_t count = (outputs.last() - first) / filter.up + 1;
    std::int64_t i = 0;
    for (; i + together <= count; i += together) {
      resample_pixels<Channels, together>(weights, filter.taps, from + i * in_step, in_step, to + i * out_step,
                                          out_step);
    }
    for (; i < count; ++i)
      resample_pixels<Channels, 1>(weights, filter.taps, from + i * in_step, 0, to + i * out_step, 0);
  }
}

void filter_row(const AxisFilter& filter, const float* in, float* out, Interval outputs, int channels,
                Prefetcher& prefetcher) {
  if (filter.resamples()) {
    constexpr std::array by_channels{&resample_row<1>, &resample_row<2>, &resample_row<3>, &resample_row<4>};
    return by_channels.at(channels - 1)(filter, in, out, outputs);
  }
  // Sharing loads pays once the taps span more than two vectors.
  if (all_lanes % channels == 0 && filter.taps * channels > 2 * static_cast<int>(all_lanes)) {
    return shifted_sums(filter, channels, in, out, outputs.length * channels, prefetcher);
  }
  std::array<const float*, most_filter_taps> shifted{};
  for (int k = 0; k < filter.taps; ++k) shifted.at(k) = in + k * channels;
  weighted_sum(shifted.data(), filter.weights.data(), filter.taps, out, outputs.length * channels, prefetcher);
}

}  // namespace

FilterLoops target_filter_loops() { return {&weighted_sum, &sliding_sums, &filter_row}; }

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

FilterLoops filter_loops(Simd simd) { return KILN_SIMD(simd, target_filter_loops)(); }

}  // namespace kiln
#endif
