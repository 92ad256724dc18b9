#include "engine/pixels/samples.hpp"

#include <kiln/engine/error.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

#if defined(__x86_64__)
#include <emmintrin.h>
#endif

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engine/pixels/samples.cpp"
#include <hwy/foreach_target.h>

#include <kiln/engine/highway.hpp>
#include <kiln/support/half.hpp>

HWY_BEFORE_NAMESPACE();
namespace kiln::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Half = hwy::float16_t;
using AllLanes = hn::ScalableTag<float>;
using OneLane = hn::CappedTag<float, 1>;
constexpr std::size_t lanes = hn::MaxLanes(AllLanes{});

// Highway's emulated half floats have no infinity or NaN.
constexpr bool has_half_instructions = HWY_TARGET != HWY_SCALAR && HWY_TARGET != HWY_EMU128;

template <class Sample>
constexpr bool is_vectorised = (std::is_integral_v<Sample> && sizeof(Sample) <= 2) || std::is_same_v<Sample, float> ||
                               (std::is_same_v<Sample, Half> && has_half_instructions);

template <class D, class Sample>
HWY_INLINE void widen_vector(D d, SampleScale scale, const Sample* from, float* to) {
  const auto samples = hn::LoadU(hn::Rebind<Sample, D>{}, from);
  hn::Vec<D> values;
  if constexpr (std::is_integral_v<Sample>) {
    values = hn::ConvertTo(d, hn::PromoteTo(hn::RebindToSigned<D>{}, samples));
  } else if constexpr (std::is_same_v<Sample, Half>) {
    values = hn::PromoteTo(d, samples);
  } else {
    values = samples;
  }
  hn::StoreU(hn::MulAdd(values, hn::Set(d, scale.scale), hn::Set(d, scale.offset)), d, to);
}

template <class D, class Sample>
HWY_INLINE void narrow_vector(D d, SampleScale scale, const float* from, Sample* to) {
  const hn::Rebind<Sample, D> narrow;
  const auto values = hn::MulAdd(hn::LoadU(d, from), hn::Set(d, scale.scale), hn::Set(d, scale.offset));
  if constexpr (std::is_integral_v<Sample>) {
    const auto numbers = hn::IfThenElseZero(hn::Eq(values, values), values);
    const auto low = hn::Set(d, std::numeric_limits<Sample>::min());
    const auto high = hn::Set(d, std::numeric_limits<Sample>::max());
    const auto rounder = hn::Set(d, 0x1.8p23f);  // adding it rounds ties to even on every target
    const auto whole = hn::Sub(hn::Add(hn::Clamp(numbers, low, high), rounder), rounder);
    hn::StoreU(hn::DemoteTo(narrow, hn::ConvertTo(hn::RebindToSigned<D>{}, whole)), narrow, to);
  } else if constexpr (std::is_same_v<Sample, Half>) {
    hn::StoreU(hn::DemoteTo(narrow, values), narrow, to);
  } else {
    hn::StoreU(values, narrow, to);
  }
}

template <class Sample>
void widen(SampleScale scale, const Sample* from, float* to, std::size_t count) {
  std::size_t i = 0;
  if constexpr (is_vectorised<Sample>) {
    for (; i + lanes <= count; i += lanes) widen_vector(AllLanes{}, scale, from + i, to + i);
    if constexpr (lanes > 1) {
      for (; i < count; ++i) widen_vector(OneLane{}, scale, from + i, to + i);
    }
  } else if constexpr (std::is_same_v<Sample, Half>) {
    const auto* bits = reinterpret_cast<const std::uint16_t*>(from);
    for (; i < count; ++i) to[i] = half_to_float(bits[i]) * scale.scale + scale.offset;
  } else {
    bool overflowed = false;
    for (; i < count; ++i) {
      const double value = static_cast<double>(from[i]) * scale.scale + scale.offset;
      to[i] = static_cast<float>(value);
      overflowed |= std::isinf(to[i]) && !std::isinf(value);
    }
    if (overflowed) throw Error("an f64 value is beyond 3.4e38, and so too large for the floats that ops compute in");
  }
}

template <class Sample>
void narrow(SampleScale scale, const float* from, Sample* to, std::size_t count) {
  std::size_t i = 0;
  if constexpr (is_vectorised<Sample>) {
    for (; i + lanes <= count; i += lanes) narrow_vector(AllLanes{}, scale, from + i, to + i);
    if constexpr (lanes > 1) {
      for (; i < count; ++i) narrow_vector(OneLane{}, scale, from + i, to + i);
    }
  } else if constexpr (std::is_same_v<Sample, Half>) {
    auto* bits = reinterpret_cast<std::uint16_t*>(to);
    for (; i < count; ++i) bits[i] = float_to_half(from[i] * scale.scale + scale.offset);
  } else {
    for (; i < count; ++i) {
      double value = static_cast<double>(from[i]) * scale.scale + scale.offset;
      if constexpr (std::is_integral_v<Sample>) {
        using Range = std::numeric_limits<Sample>;
        value = std::isnan(value) ? 0 : std::clamp<double>(std::nearbyint(value), Range::min(), Range::max());
      }
      to[i] = static_cast<Sample>(value);
    }
  }
}

template <class Visit>
void visit_sample_type(SampleType type, const Visit& visit) {
  // clang-format off
  switch (type) {
    case SampleType::u8: return visit(std::uint8_t{});
    case SampleType::i8: return visit(std::int8_t{});
    case SampleType::u16: return visit(std::uint16_t{});
    case SampleType::i16: return visit(std::int16_t{});
    case SampleType::u32: return visit(std::uint32_t{});
    case SampleType::i32: return visit(std::int32_t{});
    case SampleType::f16: return visit(Half{});
    case SampleType::f32: return visit(float{});
    case SampleType::f64: return visit(double{});
  }
  // clang-format on
}

void to_floats(SampleType type, SampleScale scale, const std::byte* from, float* to, std::size_t count) {
  visit_sample_type(type,
                    [&]<class Sample>(Sample) { widen(scale, reinterpret_cast<const Sample*>(from), to, count); });
}

void from_floats(SampleType type, SampleScale scale, const float* from, std::byte* to, std::size_t count) {
  visit_sample_type(type, [&]<class Sample>(Sample) { narrow(scale, from, reinterpret_cast<Sample*>(to), count); });
}

void decode(const float* table, const std::uint8_t* codes, float* to, std::size_t count) {
  const AllLanes d;
  std::size_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    const auto bytes = hn::LoadU(hn::Rebind<std::uint8_t, AllLanes>{}, codes + i);
    hn::StoreU(hn::GatherIndex(d, table, hn::PromoteTo(hn::RebindToSigned<AllLanes>{}, bytes)), d, to + i);
  }
  for (; i < count; ++i) to[i] = table[codes[i]];
}

template <int Channels>
void decode_channels(const float* table, const std::uint8_t* codes, float* const* planes, std::size_t pixels) {
  constexpr int colours = Channels == 2 ? 1 : 3;
  constexpr float alpha_scale = 1.0f / 255;
  const AllLanes d;
  const hn::Rebind<std::uint8_t, AllLanes> bytes;
  std::array<float*, Channels> to{};
  std::copy_n(planes, Channels, to.begin());
  std::size_t x = 0;
  for (; x + lanes <= pixels; x += lanes) {
    hn::Vec<decltype(bytes)> v[Channels];
    if constexpr (Channels == 2) hn::LoadInterleaved2(bytes, codes + x * 2, v[0], v[1]);
    if constexpr (Channels == 3) hn::LoadInterleaved3(bytes, codes + x * 3, v[0], v[1], v[2]);
    if constexpr (Channels == 4) hn::LoadInterleaved4(bytes, codes + x * 4, v[0], v[1], v[2], v[3]);
    for (int c = 0; c < Channels; ++c) {
      const auto code = hn::PromoteTo(hn::RebindToSigned<AllLanes>{}, v[c]);
      hn::StoreU(c < colours ? hn::GatherIndex(d, table, code) : hn::ConvertTo(d, code) * hn::Set(d, alpha_scale), d,
                 to[c] + x);
    }
  }
  for (; x < pixels; ++x) {
    for (int c = 0; c < Channels; ++c) {
      const std::uint8_t code = codes[x * Channels + c];
      to[c][x] = c < colours ? table[code] : static_cast<float>(code) * alpha_scale;
    }
  }
}

void decode_planes(const float* table, const std::uint8_t* codes, float* const* planes, int channels,
                   std::size_t pixels) {
  if (channels == 2) decode_channels<2>(table, codes, planes, pixels);
  if (channels == 3) decode_channels<3>(table, codes, planes, pixels);
  if (channels == 4) decode_channels<4>(table, codes, planes, pixels);
}

HWY_INLINE void load_four_channels(AllLanes d, const float* from, hn::Vec<AllLanes>* v) {
#if HWY_TARGET == HWY_AVX3
  // Highway's own loop takes twice as many shuffles here.
  for (std::size_t i = 0; i < 4; ++i) v[i] = hn::LoadU(d, from + i * lanes);
  for (int round = 0; round < 2; ++round) {
    const auto p = v[0], q = v[1], r = v[2], s = v[3];
    v[0] = hn::ConcatEven(d, q, p);
    v[1] = hn::ConcatEven(d, s, r);
    v[2] = hn::ConcatOdd(d, q, p);
    v[3] = hn::ConcatOdd(d, s, r);
  }
#else
  hn::LoadInterleaved4(d, from, v[0], v[1], v[2], v[3]);
#endif
}

template <int Channels>
void split_channels(const float* from, float* const* planes, std::size_t pixels) {
  const AllLanes d;
  std::array<float*, Channels> to{};
  std::copy_n(planes, Channels, to.begin());
  std::size_t x = 0;
  for (; x + lanes <= pixels; x += lanes) {
    hn::Vec<AllLanes> v[Channels];
    if constexpr (Channels == 2) hn::LoadInterleaved2(d, from + x * 2, v[0], v[1]);
    if constexpr (Channels == 3) hn::LoadInterleaved3(d, from + x * 3, v[0], v[1], v[2]);
    if constexpr (Channels == 4) load_four_channels(d, from + x * 4, v);
    for (int c = 0; c < Channels; ++c) hn::StoreU(v[c], d, to[c] + x);
  }
  for (; x < pixels; ++x) {
    for (int c = 0; c < Channels; ++c) to[c][x] = from[x * Channels + c];
  }
}

template <int Channels>
void join_channels(const float* const* planes, float* to, std::size_t pixels) {
  const AllLanes d;
  std::array<const float*, Channels> from{};
  std::copy_n(planes, Channels, from.begin());
  std::size_t x = 0;
  for (; x + lanes <= pixels; x += lanes) {
    hn::Vec<AllLanes> v[Channels];
    for (int c = 0; c < Channels; ++c) v[c] = hn::LoadU(d, from[c] + x);
    if constexpr (Channels == 2) hn::StoreInterleaved2(v[0], v[1], d, to + x * 2);
    if constexpr (Channels == 3) hn::StoreInterleaved3(v[0], v[1], v[2], d, to + x * 3);
    if constexpr (Channels == 4) hn::StoreInterleaved4(v[0], v[1], v[2], v[3], d, to + x * 4);
  }
  for (; x < pixels; ++x) {
    for (int c = 0; c < Channels; ++c) to[x * Channels + c] = from[c][x];
  }
}

void deinterleave(const float* from, float* const* planes, int channels, std::size_t pixels) {
  if (channels == 1) std::copy_n(from, pixels, planes[0]);
  if (channels == 2) split_channels<2>(from, planes, pixels);
  if (channels == 3) split_channels<3>(from, planes, pixels);
  if (channels == 4) split_channels<4>(from, planes, pixels);
}

void interleave(const float* const* planes, float* to, int channels, std::size_t pixels) {
  if (channels == 1) std::copy_n(planes[0], pixels, to);
  if (channels == 2) join_channels<2>(planes, to, pixels);
  if (channels == 3) join_channels<3>(planes, to, pixels);
  if (channels == 4) join_channels<4>(planes, to, pixels);
}

template <class D, std::size_t Terms>
HWY_INLINE hn::Vec<D> polynomial(D d, hn::Vec<D> x, const std::array<float, Terms>& rising) {
  auto sum = hn::Set(d, rising.back());
#pragma GCC unroll 8
  for (std::size_t i = 2; i <= Terms; ++i) sum = hn::MulAdd(sum, x, hn::Set(d, rising[Terms - i]));
  return sum;
}

/// The entries of a table of 16 at the lowest four bits of each index. A vector or two hold the table if they can.
template <class D>
HWY_INLINE hn::Vec<D> look_up(D d, const std::array<float, 16>& table, hn::Vec<hn::RebindToSigned<D>> index) {
  const hn::RebindToSigned<D> integers;
  constexpr int width = hn::MaxLanes(D{});
  if constexpr (width < 8) {
    return hn::GatherIndex(d, table.data(), hn::And(index, hn::Set(integers, 15)));
  } else {
    const auto lane = hn::IndicesFromVec(d, hn::And(index, hn::Set(integers, width - 1)));
    const auto lower = hn::TableLookupLanes(hn::LoadU(d, table.data()), lane);
    if constexpr (width == 16) return lower;
    const auto is_upper = hn::RebindMask(d, hn::TestBit(index, hn::Set(integers, 8)));
    return hn::IfThenElse(is_upper, hn::TableLookupLanes(hn::LoadU(d, table.data() + 16 - width), lane), lower);
  }
}

/// The 8-bit sRGB codes of some light, as integers. Before it is rounded, a code is within 0.0004 of the exact one.
///
/// The power of a float is that of its mantissa, which is close to a polynomial, times that of its power of two. A
/// polynomial in a root of the float would do too, but the square roots of a wide vector take longer than all of this.
template <class D>
HWY_INLINE auto srgb_codes(D d, hn::Vec<D> light) {
  // This is the minimax fit of m^(1/2.4) for m from 1 to 2.
  constexpr std::array fit{0.37698707f, 0.950482546f, -0.488467127f, 0.206319381f, -0.0506536699f, 0.00533316352f};
  // These are 255 * 1.055 * 2^(e / 2.4) for e from -15 to 0, whose stored exponents end in the four bits of their
  // index.
  static constexpr std::array of_exponent{3.53472122f, 4.71828676f, 6.29815721f, 8.40703125f, 11.2220404f, 14.9796267f,
                                          19.9954028f, 26.6906605f, 35.6277574f, 47.5573505f, 63.4814467f, 84.7375651f,
                                          113.111079f, 150.985176f, 201.541031f, 269.025f};
  constexpr int mantissa_bits = 23;
  const hn::RebindToSigned<D> integers;
  const auto one = hn::Set(d, 1);

  const auto x = hn::Min(hn::IfThenElseZero(hn::Gt(light, hn::Zero(d)), light), one);
  const auto mantissa = hn::OrAnd(one, x, hn::BitCast(d, hn::Set(integers, (1 << mantissa_bits) - 1)));
  const auto scale = look_up(d, of_exponent, hn::ShiftRight<mantissa_bits>(hn::BitCast(integers, x)));
  const auto curve = hn::MulAdd(polynomial(d, mantissa, fit), scale, hn::Set(d, 255 * -0.055f));
  const auto code = hn::IfThenElse(hn::Gt(x, hn::Set(d, 0.0031308f)), curve, hn::Mul(x, hn::Set(d, 255 * 12.92f)));
  const auto rounder = hn::Set(d, 0x1.8p23f);  // the lowest bits of a sum with it are the nearest whole number
  return hn::Sub(hn::BitCast(integers, hn::Add(code, rounder)), hn::BitCast(integers, rounder));
}

void encode_srgb(const float* from, std::uint8_t* codes, std::size_t count) {
  const auto encode = [&]<class D>(D d, std::size_t i) HWY_ATTR {
    const hn::Rebind<std::uint8_t, D> bytes;
    hn::StoreU(hn::DemoteTo(bytes, srgb_codes(d, hn::LoadU(d, from + i))), bytes, codes + i);
  };
  std::size_t i = 0;
  for (; i + lanes <= count; i += lanes) encode(AllLanes{}, i);
  for (; i < count; ++i) encode(OneLane{}, i);
}

void encode_srgb_plane(const float* const* in, float* const* out, const float* /*constants*/, std::size_t count) {
  const AllLanes d;
  const float* from = in[0];
  float* to = out[0];
  for (std::size_t i = 0; i < count; i += lanes) {
    hn::StoreU(hn::ConvertTo(d, srgb_codes(d, hn::LoadU(d, from + i))) * hn::Set(d, 1.0f / 255), d, to + i);
  }
}

/// Multiplies or divides colours by alpha, and rounds as the formulas in conversions.cpp do.
template <bool Divides, class D = AllLanes>
void weigh_by_alpha(const float* from, float* to, std::size_t pixels) {
  constexpr std::size_t channels = 4, alpha = 3;
  const std::size_t count = pixels * channels;
  std::size_t i = 0;
  if constexpr (hn::MaxLanes(D{}) >= channels) {
    const D d;
    alignas(16) constexpr std::array<float, channels> only_alpha{0, 0, 0, 1};
    const auto is_alpha = hn::Gt(hn::LoadDup128(d, only_alpha.data()), hn::Zero(d));
    const auto least = hn::Set(d, least_alpha_factor);
    for (; i + lanes <= count; i += lanes) {
      const auto samples = hn::LoadU(d, from + i), alphas = hn::Broadcast<alpha>(samples);
      const auto factor = hn::IfThenElse(hn::Le(hn::Abs(alphas), least), least, alphas);
      hn::StoreU(hn::IfThenElse(is_alpha, samples, Divides ? samples / factor : samples * factor), d, to + i);
    }
  }
  for (; i < count; i += channels) {
    const float factor = std::abs(from[i + alpha]) <= least_alpha_factor ? least_alpha_factor : from[i + alpha];
    for (std::size_t c = 0; c < alpha; ++c) to[i + c] = Divides ? from[i + c] / factor : from[i + c] * factor;
    to[i + alpha] = from[i + alpha];
  }
}

void stream_lines(const std::byte* from, std::byte* to, std::size_t lines) {
#if HWY_ARCH_X86_64 && (HWY_TARGET == HWY_SCALAR || HWY_TARGET == HWY_EMU128)
  // Highway has no code for SSE2, which is the baseline there.
  for (std::size_t i = 0; i < lines * cache_line_bytes; i += sizeof(__m128i)) {
    _mm_stream_si128(reinterpret_cast<__m128i*>(to + i), _mm_loadu_si128(reinterpret_cast<const __m128i*>(from + i)));
  }
#else
  const hn::ScalableTag<std::uint8_t> d;
  for (std::size_t i = 0; i < lines * cache_line_bytes; i += hn::Lanes(d)) {
    hn::Stream(hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(from + i)), d,
               reinterpret_cast<std::uint8_t*>(to + i));
  }
#endif
}

}  // namespace

SampleLoops target_sample_loops() {
  return {&to_floats,
          &from_floats,
          &decode,
          &decode_planes,
          &deinterleave,
          &interleave,
          &encode_srgb,
          &encode_srgb_plane,
          &weigh_by_alpha<false>,
          &weigh_by_alpha<true>,
          &stream_lines};
}

}  // namespace kiln::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace kiln {

SampleLoops sample_loops(Simd simd) { return KILN_SIMD(simd, target_sample_loops)(); }

}  // namespace kiln
#endif
