#pragma once

#include <kiln/engine/export.hpp>
#include <kiln/engine/maths.hpp>

#include <concepts>
#include <limits>

namespace kiln::detail {

// NOLINTNEXTLINE(bugprone-macro-parentheses): with `pure`, a result that is not used costs nothing.
#define KILN_PURE_FRIEND friend KILN_API __attribute__((pure))

/// The number type with which the engine finds out what a formula reads. It holds the least and the greatest value that
/// a float can have over a whole region, and computes by interval arithmetic. So one call bounds all of the region's
/// pixels. The bounds may be wider than the truth, but are never narrower.
struct FloatInterval : DerivedFunctions<FloatInterval> {
  using F = FloatInterval;

  /// The answers that a comparison can have.
  struct Mask : MaskBase {
    Mask(bool may_hold, bool may_fail) : can_be_true(may_hold), can_be_false(may_fail) {}

    friend Mask operator&&(const Mask& a, const Mask& b) {
      return {a.can_be_true && b.can_be_true, a.can_be_false || b.can_be_false};
    }
    friend Mask operator||(const Mask& a, const Mask& b) {
      return !(!a && !b);
    }  // NOLINT(readability-simplify-boolean-expr)
    friend Mask operator!(const Mask& a) { return {a.can_be_false, a.can_be_true}; }
    friend F where(const Mask& test, const F& yes, const F& no) {
      return test.can_be_true && test.can_be_false ? either(yes, no) : test.can_be_true ? yes : no;
    }

    bool can_be_true, can_be_false;
  };

  /// Nothing is known of an integer.
  template <bool Signed>
  struct Integers : IntegerMaths<Integers<Signed>, Signed> {
    using I = Integers;

    Integers() = default;
    Integers(std::integral auto /*value*/) {}
    explicit Integers(const Integers<!Signed>& /*other*/) {}

    friend I operator+(const I& a, const I& /*b*/) { return a; }
    friend I operator-(const I& a, const I& /*b*/) { return a; }
    friend I operator*(const I& a, const I& /*b*/) { return a; }
    friend I operator&(const I& a, const I& /*b*/) { return a; }
    friend I operator|(const I& a, const I& /*b*/) { return a; }
    friend I operator^(const I& a, const I& /*b*/) { return a; }
    friend I operator<<(const I& a, const I& /*b*/) { return a; }
    friend I operator>>(const I& a, const I& /*b*/) { return a; }
    friend I quotient_of(const I& a, const I& /*b*/) { return a; }
    friend I mul_high(const I& a, const I& /*b*/) { return a; }
    friend I where(const Mask& /*test*/, const I& yes, const I& /*no*/) { return yes; }
    friend Mask operator==(const I& /*a*/, const I& /*b*/) { return {true, true}; }
    friend Mask operator<(const I& /*a*/, const I& /*b*/) { return {true, true}; }
    friend F to_float(const I& /*a*/) { return {-0x1p32f, 0x1p32f}; }
    friend F from_bits(const I& /*a*/) { return unknown(); }
  };

  using Int = Integers<true>;
  using Uint = Integers<false>;
  using Whole = int;

  FloatInterval(float value = 0) : FloatInterval(value, value) {}
  /// An end that is NaN stands for any value.
  FloatInterval(float least, float greatest, bool or_nan = false)
      : low(least <= greatest ? least : -infinity),
        high(least <= greatest ? greatest : infinity),
        may_be_nan(or_nan || !(least <= greatest)) {}

  static F unknown() { return {-infinity, infinity, true}; }
  static F gather(const float* /*table*/, const F& /*index*/) { return unknown(); }

  friend Mask operator<(const F& a, const F& b) {
    return {a.low < b.high, a.high >= b.low || a.may_be_nan || b.may_be_nan};
  }
  friend Mask operator<=(const F& a, const F& b) {
    return {a.low <= b.high, a.high > b.low || a.may_be_nan || b.may_be_nan};
  }
  friend Mask operator==(const F& a, const F& b) { return a <= b && b <= a; }
  friend Mask operator!=(const F& a, const F& b) { return !(a == b); }
  friend Mask isnan(const F& x) { return {x.may_be_nan, true}; }

  friend F operator-(const F& a) { return {-a.high, -a.low, a.may_be_nan}; }
  friend F operator-(const F& a, const F& b) { return a + -b; }
  friend F max(const F& a, const F& b) { return -min(-a, -b); }
  friend F quick_quotient(const F& a, const F& b) { return a / b; }
  friend F quick_sqrt(const F& x) { return sqrt(x); }
  friend F quick_min(const F& a, const F& b) { return either(min(a, b), min(b, a)); }
  friend F quick_max(const F& a, const F& b) { return -quick_min(-a, -b); }
  friend F exp2_in_range(const F& y) { return exp2(y); }
  friend F pow_of_curve(const F& x, const F& y) { return pow(x, y); }
  friend Int to_int(const F& /*x*/) { return {}; }
  friend Int to_int_in_range(const F& /*x*/) { return {}; }
  friend Uint bits_of(const F& /*x*/) { return {}; }

  /// The interval that holds both.
  KILN_PURE_FRIEND F either(const F& a, const F& b);
  KILN_PURE_FRIEND F operator+(const F& a, const F& b);
  KILN_PURE_FRIEND F operator*(const F& a, const F& b);
  KILN_PURE_FRIEND F operator/(const F& a, const F& b);
  KILN_PURE_FRIEND F min(const F& a, const F& b);
  KILN_PURE_FRIEND F abs(const F& x);
  KILN_PURE_FRIEND F floor(const F& x);
  KILN_PURE_FRIEND F round(const F& x);
  KILN_PURE_FRIEND F trunc(const F& x);
  KILN_PURE_FRIEND F sqrt(const F& x);
  KILN_PURE_FRIEND F pow(const F& x, const F& y);
  KILN_PURE_FRIEND F exp(const F& x);
  KILN_PURE_FRIEND F exp2(const F& x);
  KILN_PURE_FRIEND F log(const F& x);
  KILN_PURE_FRIEND F log2(const F& x);
  KILN_PURE_FRIEND F sin(const F& x);
  KILN_PURE_FRIEND F cos(const F& x);
  KILN_PURE_FRIEND F asin(const F& x);
  KILN_PURE_FRIEND F acos(const F& x);
  KILN_PURE_FRIEND F atan2(const F& y, const F& x);

  static constexpr float infinity = std::numeric_limits<float>::infinity();

  float low, high;
  bool may_be_nan;
};

#undef KILN_PURE_FRIEND

}  // namespace kiln::detail
