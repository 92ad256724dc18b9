#include "engine/pixels/srgb.hpp"

#include "engine/pixels/samples.hpp"

#include <kiln/engine/vectorised.hpp>

#include <array>
#include <span>

namespace kiln {
namespace {

/// 1 + c[0] u + c[1] u^2 and so on, in two chains that the processor can overlap.
template <class F>
F series_about_one(const F& u, const std::array<float, 10>& c) {
  const F uu = u * u;
  const F odd = c[0] + uu * (c[2] + uu * (c[4] + uu * (c[6] + uu * c[8])));
  const F even = c[1] + uu * (c[3] + uu * (c[5] + uu * (c[7] + uu * c[9])));
  return 1 + u * (odd + u * even);
}

/// The formula from sRGB to linear light, for values up to `fit_end`.
struct DecodeSrgb {
  static constexpr float fit_end = 2;

  template <class F>
  static F base(const F& v) {
    return (v - 1) * (1 / 1.055f) + 1;
  }

  /// t^2.4 is t^2 sqrt(t)^0.8, and the series is the minimax fit of that last power.
  template <class F>
  static F channel(F v) {
    constexpr std::array fit{0.799999237f,   -0.0799899772f, 0.0320733562f,   -0.0179169122f, 0.00949662458f,
                             -0.0056562419f, 0.0215725098f,  -0.00110746513f, -0.0423949063f, -0.0507413484f};
    const F t = base(v);
    return where(v >= 0.04045f, t * t * series_about_one(sqrt(t) - 1, fit), v * (1 / 12.92f));
  }

  template <class F>
  static F by_power(const F& v) {
    return pow(base(v), 2.4f);
  }
};

/// The formula from linear light to sRGB, for values up to `fit_end`.
struct EncodeSrgb {
  static constexpr float fit_end = 4;

  /// The series is the minimax fit of 1.055 s^(5/3) - 0.055, where s is the fourth root.
  template <class F>
  static F channel(F light) {
    constexpr std::array fit{1.75833404f,    0.586106062f,   -0.0651729777f,  0.0218520295f, -0.00915952399f,
                             0.00477101887f, -0.0107760821f, 0.000294512109f, 0.0168885086f, 0.0195977371f};
    return where(light > 0.0031308f, series_about_one(sqrt(sqrt(light)) - 1, fit), 12.92f * light);
  }

  template <class F>
  static F by_power(const F& light) {
    return 1.055f * pow(light, 1 / 2.4f) - 0.055f;
  }
};

/// The polynomial of degree 6 in the fourth root, through Chebyshev's points. Only OpenCL uses it.
struct EncodeSrgbForBytes {
  template <class F>
  static F channel(F light) {
    const F s = quick_sqrt(quick_sqrt(clamp(light, 0, 1)));
    const F tail = -0.82528f + s * (0.62100226f + s * (-0.29424763f + s * 0.061734308f));
    return where(light > 0.0031308f, -0.059739012f + s * (0.14195827f + s * (1.3545727f + s * tail)), 12.92f * light);
  }
};

/// The formula that replaces the fast result with the exact one for values beyond `fit_end`.
template <class Curve>
struct MendPastFit {
  static constexpr int inputs = 2;

  template <class F>
  static F channel(F in, F by_series) {
    return where(in > Curve::fit_end, Curve::by_power(in), by_series);
  }
};

/// Only a run with a value past the fit pays for `pow`, and that leaves its other values as they were. Unlike a
/// formula's own loops these may fuse multiply-adds, since OpenCL does not use the fits in any case.
template <class Curve, Simd Level>
void run_curve(const float* const* in, float* const* out, const float* constants, std::size_t count) {
  vectorised(Level, [&]<class F>() {
    detail::RowLoop<Curve>::template run<F>(in, out, constants, count);
    int past_fit = 0;
    for (const float value : std::span{in[0], count}) past_fit |= value > Curve::fit_end ? 1 : 0;
    const std::array<const float*, 2> both{in[0], out[0]};
    if (past_fit != 0) detail::RowLoop<MendPastFit<Curve>>::template run<F>(both.data(), out, constants, count);
  });
}

template <class Curve>
Formula with_spans_of(Formula formula) {
  formula.spans = {run_curve<Curve, Simd::baseline>, run_curve<Curve, Simd::avx2>, run_curve<Curve, Simd::avx512>};
  return formula;
}

template <Simd Level>
void encode_for_bytes(const float* const* in, float* const* out, const float* constants, std::size_t count) {
  static const auto encode = sample_loops(Level).encode_srgb_plane;
  encode(in, out, constants, count);
}

/// Makes NVIDIA's GPUs use the faster encoding for bytes that kernels/images.cl has for them.
detail::FormulaCode with_nvidia_encoding(detail::FormulaCode code) {
  code.opencl = "#ifdef NVIDIA_COMPILER_\n  return srgb_for_bytes_(p0);\n#else\n" + code.opencl + "#endif\n";
  return code;
}

}  // namespace

Formula with_srgb_decoding(Formula general) { return with_spans_of<DecodeSrgb>(std::move(general)); }

Formula with_srgb_encoding(Formula general) { return with_spans_of<EncodeSrgb>(std::move(general)); }

const Formula& srgb_encoding_for_bytes() {
  static const Formula formula{
      with_nvidia_encoding(detail::traced_code<EncodeSrgbForBytes>()),
      {encode_for_bytes<Simd::baseline>, encode_for_bytes<Simd::avx2>, encode_for_bytes<Simd::avx512>}};
  return formula;
}

}  // namespace kiln
