#pragma once

#include <cstdint>
#include <limits>
#include <numbers>

namespace kiln {

/// An angle in radians, from degrees. A formula's numbers have the same function.
constexpr double radians(double degrees) { return degrees * (std::numbers::pi / 180); }

}  // namespace kiln

namespace kiln::detail {

/// The base of a comparison's result. It turns a common mistake into a clear message.
struct MaskBase {
  template <bool Allowed = false>
  explicit operator bool() const {
    static_assert(Allowed,
                  "A comparison in a formula stands for many pixels, so it cannot steer `if`, `?:` or a loop. "
                  "Write where(test, yes, no), or loop with range(first, end).");
    return false;
  }
};

/// The operators that every number type of a formula derives from its own.
template <class Number>
struct DerivedOperators {
  friend Number& operator+=(Number& a, const Number& b) { return a = a + b; }
  friend Number& operator-=(Number& a, const Number& b) { return a = a - b; }
  friend Number& operator*=(Number& a, const Number& b) { return a = a * b; }
  friend Number& operator/=(Number& a, const Number& b) { return a = a / b; }
  friend auto operator>(const Number& a, const Number& b) { return b < a; }
  friend auto operator>=(const Number& a, const Number& b) { return b <= a; }
};

/// The functions that every floating-point type of a formula derives from its others.
template <class F>
struct DerivedFunctions : DerivedOperators<F> {
  friend F mix(const F& a, const F& b, const F& share_of_b) { return a + (b - a) * share_of_b; }
  friend F ceil(const F& x) { return -floor(-x); }
  friend F radians(const F& degrees) { return degrees * static_cast<float>(std::numbers::pi / 180); }

  // The next two clamp their results, so that interval arithmetic sees their range too.

  /// How far x lies above the whole number below it: from 0 to 1.
  friend F fract(const F& x) { return clamp(x - floor(x), 0, 1); }
  /// How far x lies above the multiple of a positive `period` below it: from 0 to `period`.
  friend F mod(const F& x, const F& period) { return clamp(x - floor(x / period) * period, 0, period); }

  friend F tan(const F& x) { return sin(x) / cos(x); }
  friend F atan(const F& x) { return atan2(x, F{1}); }

  /// It keeps a NaN in its first argument.
  friend F clamp(const F& a, const F& low, const F& high) { return min(max(a, low), high); }
};

/// The functions of a formula's integers, written once over the primitives that each device has.
template <class I, bool Signed>
struct IntegerMaths : DerivedOperators<I> {
  friend I operator-(const I& a) { return 0 - a; }
  friend I operator~(const I& a) { return a ^ -1; }
  friend I& operator&=(I& a, const I& b) { return a = a & b; }
  friend I& operator|=(I& a, const I& b) { return a = a | b; }
  friend I& operator^=(I& a, const I& b) { return a = a ^ b; }
  friend auto operator<=(const I& a, const I& b) { return !(b < a); }
  friend auto operator!=(const I& a, const I& b) { return !(a == b); }

  friend I min(const I& a, const I& b) { return where(b < a, b, a); }
  friend I max(const I& a, const I& b) { return where(a < b, b, a); }
  friend I clamp(const I& a, const I& low, const I& high) { return min(max(a, low), high); }
  friend I abs(const I& a) { return Signed ? max(a, -a) : a; }

  /// It rounds towards zero, as in C. Dividing by 0 gives 0.
  friend I operator/(const I& a, const I& b) {
    if constexpr (Signed) {
      // Processors trap on the least integer divided by -1, as they do on a division by 0.
      const auto would_trap = b == 0 || b == -1;
      return where(would_trap, a * b, quotient_of(a, where(would_trap, I{1}, b)));
    } else {
      return where(b == 0, b, quotient_of(a, max(b, 1)));
    }
  }
  friend I operator%(const I& a, const I& b) { return a - a / b * b; }
};

/// The functions that formulas share, written once over the primitives that Lanes and Traced both have. Every device
/// therefore does the same operations, and rounds alike.
/// They are found by argument-dependent lookup, so a formula calls `pow(c, 2.2f)` and never `std::pow`.
template <class F>
struct Maths : DerivedFunctions<F> {
  /// These two keep a NaN in their first argument, on every device.
  friend F min(const F& a, const F& b) { return where(b < a, b, a); }
  friend F max(const F& a, const F& b) { return where(b > a, b, a); }

  friend auto isnan(const F& x) { return !(x <= infinity); }

  friend F trunc(const F& x) { return with_sign_of(floor(abs(x)), x); }
  /// A tie goes to the even number.
  friend F round(const F& x) {
    constexpr float no_fraction = 0x1p23f;
    return where(abs(x) < no_fraction, with_sign_of((abs(x) + no_fraction) - no_fraction, x), x);
  }

  /// It rounds towards zero, and stops at the ends of the integers. NaN gives 0.
  friend auto to_int(const F& x) {
    constexpr float least = -0x1p31f, greatest = 0x1p31f - 128;
    return to_int_in_range(where(isnan(x), 0, clamp(x, least, greatest)));
  }

  /// Within 3e-7 for angles up to 2e7 radians. Beyond that, floats lie too far apart for the result to mean anything.
  friend F sin(const F& x) { return sine_after_quarter_turns(x, 0); }
  friend F cos(const F& x) { return sine_after_quarter_turns(x, 1); }

  /// As in C, and within 4e-7.
  friend F atan2(const F& y, const F& x) {
    constexpr float pi = std::numbers::pi_v<float>, tangent_of_eighth_pi = 0.41421356f;
    const auto is_steep = abs(y) > abs(x);
    const F shorter = where(is_steep, abs(x), abs(y)), longer = where(is_steep, abs(y), abs(x));
    const F slope = where(shorter == longer, where(longer == 0, F{0}, 1), shorter / longer);
    // The series needs a small argument, so a greater slope is measured from the diagonal.
    const auto is_near_diagonal = slope > tangent_of_eighth_pi;
    const F from_axis = atan_of_small(where(is_near_diagonal, (slope - 1) / (slope + 1), slope)) +
                        where(is_near_diagonal, F{pi / 4}, 0);
    const F acute = where(is_steep, pi / 2 - from_axis, from_axis);
    return with_sign_of(where((bits_of(x) & sign_bit) == 0, acute, pi - acute), y);
  }
  friend F asin(const F& x) { return atan2(x, sqrt((1 - x) * (1 + x))); }
  friend F acos(const F& x) { return atan2(sqrt((1 - x) * (1 + x)), x); }

  /// As in C: minus infinity at zero, and NaN below it.
  friend F log2(const F& x) {
    return where(x > 0, log2_of_positive(x), where(x == 0, F{-infinity}, std::numeric_limits<float>::quiet_NaN()));
  }

  friend F log(const F& x) { return log2(x) * std::numbers::ln2_v<float>; }

  /// Within 3e-7 relative.
  friend F exp(const F& x) {
    // The first part of ln 2 has so few bits that its product with a whole number is exact.
    constexpr float ln2_high = 0.693359375f, ln2_low = -2.12194440e-4f, log2e = std::numbers::log2e_v<float>;
    const F limited = clamp(x, -176, 176);
    const Power power{limited * log2e, 2 * bias};
    return power.scaled_in_halves(
        exp2_of_fraction(((limited - power.whole * ln2_high) - power.whole * ln2_low) * log2e));
  }

  /// Within 2e-7 relative.
  friend F exp2(const F& y) {
    const F limited = clamp(y, -2 * bias, 2 * bias);
    const Power power{limited, 2 * bias};
    return power.scaled_in_halves(exp2_of_fraction(limited - power.whole));
  }

  /// The same in fewer steps, for y from -126 to 127. Beyond those, -127 gives 0 and 128 gives infinity.
  friend F exp2_in_range(const F& y) {
    const Power power{y, bias};
    return exp2_of_fraction(y - power.whole) * from_bits(bits_of(power.biased) << 23);
  }

  /// Zero where x <= 0, and otherwise as in C.
  friend F pow(const F& x, const F& y) {
    const F exponent = where(x <= 0 || x == 1 || y == 0, 0, y * log2_of_positive(x));
    return where(x <= 0, 0, exp2(exponent));
  }

  /// The same in fewer steps, for tone curves: y is positive, a subnormal x or result counts as zero, and a GPU may
  /// round it otherwise.
  friend F pow_of_curve(const F& x, const F& y) {
    const F logarithm = where(x < infinity, exponent_of(x), x) +
                        log2_of_mantissa(x, [](const F& a, const F& b) { return quick_quotient(a, b); });
    return where(x >= std::numeric_limits<float>::min(), exp2_in_range(clamp(y * logarithm, -bias, bias + 1)), 0);
  }

private:
  static constexpr float infinity = std::numeric_limits<float>::infinity();
  static constexpr std::uint32_t sign_bit = 0x80000000;
  /// Adding it leaves no bits for a fraction, so the sum's lowest bits are those of the nearest whole number.
  static constexpr float rounder = 0x1.8p23f;
  /// What a float's bits add to its exponent.
  static constexpr float bias = 127;
  /// The bits of sqrt(1/2).
  static constexpr std::uint32_t root_of_half = 0x3f3504f3;

  static F nearest_whole(const F& x) { return (x + rounder) - rounder; }

  static F with_sign_of(const F& magnitude, const F& x) {
    return from_bits(bits_of(magnitude) | (bits_of(x) & sign_bit));
  }

  /// These split a positive, normal number into a power of two and a mantissa from sqrt(1/2) to sqrt(2).
  static F exponent_of(const F& x) { return to_float(typename F::Int{bits_of(x) - root_of_half} >> 23); }
  static F mantissa_of(const F& x) { return from_bits(((bits_of(x) - root_of_half) & 0x7fffff) + root_of_half); }

  /// The whole number that is nearest to an exponent. The lowest bits of `biased` hold it plus an offset.
  struct Power {
    Power(const F& exponent, float offset)
        : biased(exponent + (rounder + offset)), whole(biased - (rounder + offset)) {}

    /// x times 2 to this power, if the offset was twice the bias. The scale comes in two halves, so that the result can
    /// be subnormal or near the largest float.
    F scaled_in_halves(const F& x) const {
      const auto both = bits_of(biased), half = both >> 1;
      return x * from_bits(half << 23) * from_bits((both - half) << 23);
    }

    F biased, whole;
  };

  /// sin(x + turns pi/2). It takes whole quarter turns off x, and then uses a minimax polynomial for the sine or the
  /// cosine.
  static F sine_after_quarter_turns(const F& x, int turns) {
    // The first two parts of pi/2 have 12 bits each. The quarter turns come in two parts that are as short, so that all
    // four products are exact (Cody and Waite).
    constexpr float part1 = 0x1.922p0f, part2 = -0x1.2aep-18f, part3 = -0x1.de973ep-31f, many = 4096;
    constexpr float per_radian = 2 * std::numbers::inv_pi_v<float>;
    const F most = nearest_whole(x * (per_radian / many)) * many, nearer = x - most * part1;
    const F rounded = (nearer - most * part2) * per_radian + rounder, few = rounded - rounder;
    const F rest = (((nearer - few * part1) - most * part2) - few * part2) - (most + few) * part3;
    const F r = clamp(rest, -1, 1), s = r * r;
    const F sine = r + r * s * (-0.166666542f + s * (0.00833213285f + s * -0.000195114411f));
    const F cosine = 1 + s * (-0.499998805f + s * (0.0416555131f + s * -0.00135883019f));
    const auto quadrant = bits_of(rounded) + turns;
    return from_bits(bits_of(where((quadrant & 1) == 0, sine, cosine)) ^ ((quadrant & 2) << 30));
  }

  /// Taylor's series, for t from -0.42 to 0.42.
  static F atan_of_small(const F& t) {
    const F s = t * t, tail = 1.0f / 9 + s * (-1.0f / 11 + s * (1.0f / 13 + s * (-1.0f / 15)));
    return t + t * s * (-1.0f / 3 + s * (1.0f / 5 + s * (-1.0f / 7 + s * tail)));
  }

  /// A minimax polynomial for f from -0.5 to 0.5. Its terms are paired, so that the processor can work on several at
  /// once.
  static F exp2_of_fraction(const F& f) {
    const F s = f * f, tail = (0.24022242f + f * 0.0555073376f) + s * (0.009671518f + f * 0.00132647425f);
    return 1 + (f * 0.693146978f + s * tail);
  }

  /// A minimax polynomial in t, where the mantissa is (1 + t) / (1 - t). It is finite for any x.
  template <class Divide>
  static F log2_of_mantissa(const F& x, const Divide& divide) {
    const F m = mantissa_of(x), t = divide(m - 1, m + 1), s = t * t;
    return t * 2.88539042f + (t * s) * (0.961588287f + s * 0.595782493f);
  }

  /// It keeps a NaN.
  static F log2_of_positive(const F& x) {
    const auto is_subnormal = x < std::numeric_limits<float>::min();
    const F normal = x * where(is_subnormal, F{0x1p24f}, 1);
    const F whole = where(x < infinity, exponent_of(normal) - where(is_subnormal, F{24}, 0), x);
    return whole + log2_of_mantissa(normal, [](const F& a, const F& b) { return a / b; });
  }
};

}  // namespace kiln::detail
