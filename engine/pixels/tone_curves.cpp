#include "engine/pixels/tone_curves.hpp"

#include "engine/pixels/srgb.hpp"

#include <kiln/engine/formula.hpp>

#include <algorithm>
#include <cmath>

namespace kiln {
namespace {

/// The formulas for a tone curve that is given by parameters, as in an ICC profile.
struct DecodeParametric {
  template <class F>
  static F channel(F v, F gamma, F a, F b, F c, F d, F e, F f) {
    return where(v >= d, pow_of_curve(a * v + b, gamma) + e, c * v + f);
  }
};

struct EncodeParametric {
  template <class F>
  static F channel(F light, F root, F over_a, F b, F over_c, F knee, F e, F f) {
    return where(light >= knee, (pow_of_curve(light - e, root) - b) * over_a, (light - f) * over_c);
  }
};

/// Interpolates a table that spans 0 to 1, and continues its first and last piece.
template <class F>
F interpolate(F at, const Table<F>& table) {
  const F place = at * (table.size() - 1);
  const F index = clamp(floor(place), 0, table.size() - 2);
  return mix(table[index], table[index + 1], place - index);
}

/// The formulas for a tone curve that is given as a table.
struct DecodeSampled {
  template <class F>
  static F channel(F v, Table<F> table) {
    return interpolate(v, table);
  }
};

struct EncodeSampled {
  template <class F>
  static F channel(F light, Table<F> table) {
    return interpolate(sqrt(max(light, 0)), table);
  }
};

/// The inverse of a sampled curve, at even steps of the square root of light: near black it is too steep otherwise.
std::vector<float> inverse_by_root(const std::vector<float>& curve) {
  constexpr std::size_t entries = 4096;
  std::vector<float> inverse(entries);
  for (std::size_t i = 0; i < entries; ++i) {
    const double light = std::pow(static_cast<double>(i) / (entries - 1), 2);
    const auto above = std::lower_bound(curve.begin() + 1, curve.end() - 1, light);
    const double rise = *above - above[-1];
    const double part = rise > 0 ? std::clamp((light - above[-1]) / rise, 0.0, 1.0) : 0;
    inverse[i] = static_cast<float>((static_cast<double>(above - curve.begin() - 1) + part) / (curve.size() - 1));
  }
  return inverse;
}

std::vector<float> sized(std::vector<float> table) {
  table.insert(table.begin(), static_cast<float>(table.size()));
  return table;
}

/// A pure power has no slope for negative values; passing them through keeps a round trip exact.
float toe_slope(const ToneCurve& curve) { return curve.c == 0 && curve.d <= 0 ? 1 : curve.c; }

/// The `b` with which white stays exactly 1, if the curve is meant to keep it so. `near_a` is the float that the
/// formula adds to `b`, or divides `1 - b` by.
float offset_keeping_white(const ToneCurve& curve, float near_a) {
  constexpr float rounding = 1e-6f;
  return curve.e == 0 && std::abs(curve.a + curve.b - 1) < rounding ? 1 - near_a : curve.b;
}

}  // namespace

CurveFormula decoding(const ToneCurve& curve) {
  if (curve.table.size() >= 2) return {&formula_of<DecodeSampled>(), sized(curve.table)};
  static const Formula srgb = with_srgb_decoding(formula_of<DecodeParametric>());
  return {curve == ToneCurve{} ? &srgb : &formula_of<DecodeParametric>(),
          {curve.gamma, curve.a, offset_keeping_white(curve, curve.a), toe_slope(curve), curve.d, curve.e, curve.f}};
}

CurveFormula encoding(const ToneCurve& curve) {
  if (curve.table.size() >= 2) return {&formula_of<EncodeSampled>(), sized(inverse_by_root(curve.table))};
  const float slope = toe_slope(curve);
  const float knee = std::pow(std::max(curve.a * curve.d + curve.b, 0.0f), curve.gamma) + curve.e;
  const float over_a = 1 / curve.a, near_a = curve.a * over_a < 1 ? std::nextafter(curve.a, 2 * curve.a) : curve.a;
  static const Formula srgb = with_srgb_encoding(formula_of<EncodeParametric>());
  return {curve == ToneCurve{} ? &srgb : &formula_of<EncodeParametric>(),
          {1 / curve.gamma, over_a, offset_keeping_white(curve, near_a), slope == 0 ? 0 : 1 / slope, knee, curve.e,
           curve.f}};
}

CurveFormula encoding_for_bytes(const ToneCurve& curve) {
  return curve == ToneCurve{} ? CurveFormula{&srgb_encoding_for_bytes()} : encoding(curve);
}

}  // namespace kiln
