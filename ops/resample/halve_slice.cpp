// One level from the level above, on the CPU. Memory sets the pace, so a row is made in a single loop that keeps
// reading: it blends two or three rows, and halves the blend in registers.

#include "ops/resample/halve_slice.hpp"

#include "ops/resample/mip_grid.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/resample/halve_slice.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <kiln/engine/highway.hpp>

HWY_BEFORE_NAMESPACE();
namespace kiln::resample::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;
using OneLane = hn::CappedTag<float, 1>;

/// The lines of floats that are blended into one.
struct Lines {
  const float* first;
  std::ptrdiff_t stride;
  Taps taps;
};

/// For each tap along a line of odd length, its weight in each float of the halved line.
using ColumnWeights = std::array<const float*, 3>;

/// Every sum goes through here, so that a pixel is rounded alike wherever it falls in a vector.
template <int Count, class D, class Sample, class Weight>
HWY_INLINE hn::Vec<D> weighted_mean(D d, const Sample& sample, const Weight& weight) {
  if constexpr (Count == 2) {
    const auto half = hn::Set(d, 0.5f);
    return hn::MulAdd(half, sample(0), hn::Mul(half, sample(1)));
  } else {
    return hn::MulAdd(weight(1), sample(1), hn::MulAdd(weight(0), sample(0), hn::Mul(weight(2), sample(2))));
  }
}

template <int Rows, class D>
HWY_INLINE hn::Vec<D> blended(D d, const Lines& lines, std::size_t at) {
  const auto sample = [&](int tap) HWY_ATTR { return hn::LoadU(d, lines.first + tap * lines.stride + at); };
  const auto weight = [&](int tap) HWY_ATTR { return hn::Set(d, lines.taps.weights[tap]); };
  return weighted_mean<Rows>(d, sample, weight);
}

template <int Rows>
void blend_line(Lines lines, float* HWY_RESTRICT out, std::size_t floats) {
  const hn::ScalableTag<float> d;
  std::size_t at = 0;
  for (; at + hn::Lanes(d) <= floats; at += hn::Lanes(d)) hn::StoreU(blended<Rows>(d, lines, at), d, out + at);
  for (; at < floats; ++at) out[at] = hn::GetLane(blended<Rows>(OneLane{}, lines, at));
}

/// Of the pixels in two vectors, those at even or at odd places.
template <int Channels, class D>
HWY_INLINE hn::Vec<D> alternate_pixels([[maybe_unused]] D d, hn::Vec<D> low, hn::Vec<D> high, bool odd) {
#if HWY_TARGET == HWY_SCALAR
  return odd ? high : low;
#else
  if constexpr (Channels == 4) {
    return odd ? hn::ConcatUpperUpper(d, high, low) : hn::ConcatLowerLower(d, high, low);
  } else {
    const hn::Repartition<hwy::UnsignedFromSize<4 * Channels>, D> pixels;
    const auto first = hn::BitCast(pixels, low), second = hn::BitCast(pixels, high);
    return hn::BitCast(d, odd ? hn::ConcatOdd(pixels, second, first) : hn::ConcatEven(pixels, second, first));
  }
#endif
}

/// Makes several pixels with each vector for as long as they fit, and returns how many floats that was.
template <int Rows, int Columns, int Channels, class D>
HWY_INLINE std::size_t halve_vectors(D d, const Lines& lines, const ColumnWeights& weights, float* HWY_RESTRICT out,
                                     std::size_t floats) {
  // The loads for a third tap reach one pixel further than it does.
  const std::size_t lanes = hn::Lanes(d), reach = lanes + (Columns == 3 ? Channels : 0);
  std::size_t at = 0;
  for (; at + reach <= floats; at += lanes) {
    const auto sample = [&](int tap) HWY_ATTR {
      const std::size_t from = 2 * at + (tap & 2) * Channels;
      return alternate_pixels<Channels>(d, blended<Rows>(d, lines, from), blended<Rows>(d, lines, from + lanes),
                                        tap == 1);
    };
    const auto weight = [&](int tap) HWY_ATTR { return hn::LoadU(d, weights[tap] + at); };
    hn::StoreU(weighted_mean<Columns>(d, sample, weight), d, out + at);
  }
  return at;
}

/// Makes floats `begin` to `end`, one pixel at a time.
template <int Rows, int Columns, int Channels, class D>
HWY_INLINE void halve_pixels(D d, const Lines& lines, const ColumnWeights& weights, float* HWY_RESTRICT out,
                             std::size_t begin, std::size_t end) {
  for (std::size_t at = begin; at < end; at += Channels) {
    for (std::size_t c = 0; c < Channels; c += hn::Lanes(d)) {
      const auto sample = [&](int tap) HWY_ATTR { return blended<Rows>(d, lines, 2 * at + tap * Channels + c); };
      const auto weight = [&](int tap) HWY_ATTR { return hn::LoadU(d, weights[tap] + at + c); };
      hn::StoreU(weighted_mean<Columns>(d, sample, weight), d, out + at + c);
    }
  }
}

template <int Rows, int Columns, int Channels>
void halve_line(Lines lines, ColumnWeights weights, float* out, std::size_t floats) {
  if constexpr (Channels == 3) {
    // The fourth lane spills into the next pixel, which the last one does not have.
    halve_pixels<Rows, Columns, 3>(hn::CappedTag<float, 4>{}, lines, weights, out, 0, floats - 3);
    halve_pixels<Rows, Columns, 3>(OneLane{}, lines, weights, out, floats - 3, floats);
  } else {
    constexpr hn::CappedTag<float, 8> d;
    std::size_t done = 0;
    if constexpr (hn::MaxLanes(d) > Channels)
      done = halve_vectors<Rows, Columns, Channels>(d, lines, weights, out, floats);
    halve_pixels<Rows, Columns, Channels>(hn::CappedTag<float, Channels>{}, lines, weights, out, done, floats);
  }
}

template <int Rows>
auto line_halver(std::int64_t width, int channels) {
  constexpr std::array even{halve_line<Rows, 2, 1>, halve_line<Rows, 2, 2>, halve_line<Rows, 2, 3>,
                            halve_line<Rows, 2, 4>};
  constexpr std::array odd{halve_line<Rows, 3, 1>, halve_line<Rows, 3, 2>, halve_line<Rows, 3, 3>,
                           halve_line<Rows, 3, 4>};
  return (width % 2 == 0 ? even : odd).at(channels - 1);
}

/// A single line is blended with itself.
Lines lines_at(const float* first, std::ptrdiff_t stride, Taps taps) {
  return {first, taps.count > 1 ? stride : 0, taps};
}

void blend(const Lines& lines, float* out, std::size_t floats) {
  (lines.taps.count == 3 ? blend_line<3> : blend_line<2>)(lines, out, floats);
}

ColumnWeights column_weights(const Region& larger, const Floats& to, Job& job) {
  if (larger.width % 2 == 0) return {};
  const std::size_t floats = to.row_floats();
  float* const table = job.scratch(3 * floats).data();
  for (std::int64_t x = 0; x < to.region.width; ++x) {
    const Taps taps = taps_of(to.region.x + x - larger.x, larger.width);
    for (std::size_t tap = 0; tap < 3; ++tap) {
      std::fill_n(table + tap * floats + x * to.channels, to.channels, taps.weights[tap]);
    }
  }
  return {table, table + floats, table + 2 * floats};
}

void halve_slice(const ConstFloats& from, const Region& larger, const Floats& to, Job& job) {
  const auto floats = static_cast<std::ptrdiff_t>(from.row_floats());
  float* const flattened = from.region.depth > 1 ? job.scratch(3 * floats).data() : nullptr;
  const ColumnWeights weights = column_weights(larger, to, job);
  const auto halve =
      (taps_of(0, larger.height).count == 3 ? line_halver<3> : line_halver<2>)(larger.width, to.channels);

  for (std::int64_t y = to.region.y; y < to.region.bottom(); ++y) {
    Lines rows = lines_at(from.row(2 * y - larger.y), from.row_stride, taps_of(y - larger.y, larger.height));
    if (flattened != nullptr) {
      const Taps slices = taps_of(to.region.z - larger.z, larger.depth);
      for (int row = 0; row < rows.taps.count; ++row) {
        blend({rows.first + row * rows.stride, from.slice_stride, slices}, flattened + row * floats, floats);
      }
      rows = lines_at(flattened, floats, rows.taps);
    }
    if (larger.width == 1) {
      blend(rows, to.row(y), floats);
    } else {
      halve(rows, weights, to.row(y), to.row_floats());
    }
  }
}

}  // namespace kiln::resample::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln::resample {

void halve_slice(const ConstFloats& from, const Region& larger, const Floats& to, Job& job) {
  KILN_SIMD(job.simd(), halve_slice)(from, larger, to, job);
}

}  // namespace kiln::resample
#endif
