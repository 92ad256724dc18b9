#pragma once

#include <limits>

namespace kiln::detail {

/// The functions that formulas share, written once over the primitives that Lanes and Traced both have.
/// They are found by argument-dependent lookup, so a formula calls `pow(c, 2.2f)` and never `std::pow`.
template <class F>
struct Maths {
  friend F& operator+=(F& a, const F& b) { return a = a + b; }
  friend F& operator-=(F& a, const F& b) { return a = a - b; }
  friend F& operator*=(F& a, const F& b) { return a = a * b; }
  friend F& operator/=(F& a, const F& b) { return a = a / b; }

  /// These three keep a NaN in their first argument, on every device.
  friend F min(const F& a, const F& b) { return where(b < a, b, a); }
  friend F max(const F& a, const F& b) { return where(b > a, b, a); }
  friend F clamp(const F& a, const F& low, const F& high) { return min(max(a, low), high); }

  friend F mix(const F& a, const F& b, const F& share_of_b) { return a + (b - a) * share_of_b; }

  /// As in C: minus infinity at zero, and NaN below it.
  friend F log2(const F& x) {
    return where(x > 0, log2_of_positive(x), where(x == 0, F{-infinity}, std::numeric_limits<float>::quiet_NaN()));
  }

  /// Within 2e-7 relative. The scale comes in two halves, so that the result can be subnormal or near the largest
  /// float.
  friend F exp2(const F& y) {
    const F limited = clamp(y, -254, 254);
    const F whole = nearest_whole(limited), half = nearest_whole(whole * 0.5f);
    return exp2_of_fraction(limited - whole) * power_of_two(half) * power_of_two(whole - half);
  }

  /// The same in fewer steps, for y from -126 to 127.
  friend F exp2_in_range(const F& y) {
    const F whole = nearest_whole(y);
    return exp2_of_fraction(y - whole) * power_of_two(whole);
  }

  /// Zero where x <= 0, and otherwise as in C.
  friend F pow(const F& x, const F& y) {
    const F exponent = where(x <= 0 || x == 1 || y == 0, 0, y * log2_of_positive(x));
    return where(x <= 0, 0, exp2(exponent));
  }

  /// The same in fewer steps, for tone curves: y is positive, and a subnormal x or result counts as zero.
  friend F pow_of_curve(const F& x, const F& y) {
    const F exponent = clamp(y * where(x < infinity, log2_of_normal(x), x), -127, 128), whole = nearest_whole(exponent);
    return where(x >= std::numeric_limits<float>::min(), exp2_of_fraction(exponent - whole) * power_of_two(whole), 0);
  }

private:
  static constexpr float infinity = std::numeric_limits<float>::infinity();

  static F nearest_whole(const F& x) {
    constexpr float rounder = 0x1.8p23f;  // adding it leaves no bits for a fraction
    return (x + rounder) - rounder;
  }

  /// Taylor's series, for f from -0.5 to 0.5.
  static F exp2_of_fraction(const F& f) {
    const F tail = 0.05550411f + f * (0.00961813f + f * (0.00133336f + f * 0.00015404f));
    return 1 + f * (0.69314718f + f * (0.24022651f + f * tail));
  }

  /// The series is that of 2 atanh(t) = ln((1 + t) / (1 - t)), cut where a term falls below 2e-8.
  static F log2_of_normal(const F& x) {
    const F m = mantissa_of(x), t = (m - 1) / (m + 1), s = t * t;
    return exponent_of(x) + t * (2.88539008f + s * (0.96179669f + s * (0.57707802f + s * 0.41219858f)));
  }

  /// It keeps a NaN.
  static F log2_of_positive(const F& x) {
    const auto is_subnormal = x < std::numeric_limits<float>::min();
    const F of_normal = log2_of_normal(x * where(is_subnormal, F{0x1p24f}, 1));
    return where(x < infinity, of_normal - where(is_subnormal, F{24}, 0), x);
  }
};

}  // namespace kiln::detail
