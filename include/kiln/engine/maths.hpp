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

  /// For x > 0. The series is that of 2 atanh(t) = ln((1 + t) / (1 - t)), cut where a term falls below 2e-8.
  friend F log2(const F& x) {
    const F whole = exponent_of(x * 1.41421356f);
    const F m = x * power_of_two(1 - whole) * 0.5f;
    const F t = (m - 1) / (m + 1);
    const F s = t * t;
    const F part = t * (2.88539008f + s * (0.96179669f + s * (0.57707802f + s * 0.41219858f)));
    return where(x < std::numeric_limits<float>::max() / 2, whole + part, x);
  }

  /// Taylor's series about the nearest whole number, within 2e-7 relative.
  friend F exp2(const F& y) {
    const F limited = clamp(y, -127, 128);
    constexpr float rounder = 0x1.8p23f;  // adding it leaves no bits for a fraction
    const F whole = (limited + rounder) - rounder;
    const F f = limited - whole;
    const F tail = 0.05550411f + f * (0.00961813f + f * (0.00133336f + f * 0.00015404f));
    return power_of_two(whole) * (1 + f * (0.69314718f + f * (0.24022651f + f * tail)));
  }

  /// Zero unless x > 0.
  friend F pow(const F& x, const F& y) { return where(x > 0, exp2(y * log2(x)), 0); }
};

}  // namespace kiln::detail
