#pragma once

#include <cmath>
#include <limits>

// Arithmetic that gives what NumPy gives. It is written once, for a formula's number type and for `double`.

namespace kiln::expression {

// A formula's number type has all of these. They are the same for `double`.
using std::abs, std::atan2, std::ceil, std::cos, std::exp, std::exp2, std::floor, std::isnan, std::log, std::log2,
    std::sin, std::sqrt, std::tan;
inline double where(bool test, double yes, double no) { return test ? yes : no; }
inline double round(double number) { return std::nearbyint(number); }

/// A NaN in either operand gives NaN.
template <class F>
F lesser(const F& a, const F& b) {
  return where(b < a || isnan(b), b, a);
}

template <class F>
F greater(const F& a, const F& b) {
  return where(b > a || isnan(b), b, a);
}

/// Whole powers below this are computed by multiplying.
inline constexpr int whole_power_limit = 16;

/// A power by repeated squaring, which is exact wherever a float can hold the result. The exponent is not negative.
template <class F>
F whole_power(const F& base, F exponent) {
  F product{1};
  for (int bit = whole_power_limit / 2; bit >= 1; bit /= 2) {
    const F weight{static_cast<float>(bit)};
    product = product * product * where(exponent >= weight, base, 1);
    exponent = where(exponent >= weight, exponent - weight, exponent);
  }
  return product;
}

/// As C's `pow`, to a few rounding errors, for any exponent but 0.
template <class F>
F power_by_logarithm(const F& base, const F& exponent) {
  constexpr float infinity = std::numeric_limits<float>::infinity(), nan = std::numeric_limits<float>::quiet_NaN();
  const auto is_whole = floor(exponent) == exponent;
  const auto is_odd = is_whole && floor(exponent * 0.5f) != exponent * 0.5f;
  const F size = exp2(where(abs(base) == 1, 0, exponent * log2(abs(base))));
  return where(base < 0, where(is_odd, -size, where(is_whole || base == -infinity, size, nan)), size);
}

template <class F>
auto is_small_and_whole(const F& exponent) {
  return floor(exponent) == exponent && abs(exponent) < whole_power_limit;
}

/// As C's `pow`. Small whole powers and square roots are exact where a float can hold them.
template <class F>
F power(const F& base, const F& exponent) {
  const F product = whole_power(base, abs(exponent));
  return where(is_small_and_whole(exponent), where(exponent < 0, 1 / product, product),
               where(exponent == 0.5f, sqrt(base), power_by_logarithm(base, exponent)));
}

/// What rounding takes off the product of two floats. This is Dekker's method, which multiplies their halves exactly.
/// It gives 0 for factors so large that splitting them overflows.
template <class F>
F error_of_product(const F& a, const F& b) {
  const auto high_half = [](const F& number) {
    constexpr float splitter = 0x1p12f + 1;
    const F scaled = number * splitter;
    return scaled - (scaled - number);
  };
  const F a_high = high_half(a), a_low = a - a_high, b_high = high_half(b), b_low = b - b_high;
  const F error = (((a_high * b_high - a * b) + a_high * b_low) + a_low * b_high) + a_low * b_low;
  return where(isnan(error), 0, error);
}

/// The remainder of two positive numbers. It is exact for quotients up to 2^40.
template <class F>
F positive_remainder(const F& dividend, const F& divisor) {
  // A float holds only the leading digits of a large quotient, so the second turn takes off the rest.
  F rest = dividend;
  for (int turn = 0; turn < 2; ++turn) {
    const F quotient = floor(rest / divisor);
    rest = (rest - quotient * divisor) - error_of_product(quotient, divisor);
  }
  rest = where(rest < 0, rest + divisor, where(rest >= divisor, rest - divisor, rest));
  return where(dividend < divisor, dividend, rest);
}

inline double positive_remainder(double dividend, double divisor) { return std::fmod(dividend, divisor); }

/// The remainder with the sign of the divisor.
template <class F>
F modulo(const F& dividend, const F& divisor) {
  const F size = positive_remainder(abs(dividend), abs(divisor)), rest = where(dividend < 0, -size, size);
  const auto signs_differ = (rest < 0 && divisor > 0) || (rest > 0 && divisor < 0);
  return where(signs_differ, rest + divisor, rest);
}

/// It is exact at the powers of ten that a float holds, so that `floor(log10(n))` counts digits.
template <class F>
F common_logarithm(const F& number) {
  const F logarithm = log2(number) * F(std::log10(2.0)), whole = round(logarithm);
  return where(whole_power(F{10}, whole) == number, whole, logarithm);
}

}  // namespace kiln::expression
