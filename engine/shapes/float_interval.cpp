// Rounding keeps the order of numbers. So where a formula's operation is correctly rounded, doing it to the ends of an
// interval gives the exact ends of the result. The other functions are approximations, and their results are widened.

#include <kiln/engine/float_interval.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>

namespace kiln::detail {
namespace {

bool is_finite(const FloatInterval& x) { return std::isfinite(x.low) && std::isfinite(x.high); }

bool holds_zero(const FloatInterval& x) { return x.low <= 0 && x.high >= 0; }

/// Wider by more than the error of any function in maths.hpp.
FloatInterval widened(const FloatInterval& x) {
  constexpr float relative = 1e-4f, absolute = 1e-6f;
  return {x.low * (1 - std::copysign(relative, x.low)) - absolute,
          x.high * (1 + std::copysign(relative, x.high)) + absolute, x.may_be_nan};
}

/// For a function that only rises or only falls, and is NaN outside its domain.
template <class Function>
FloatInterval monotonic(const Function& function, const FloatInterval& x, float least = -FloatInterval::infinity,
                        float greatest = FloatInterval::infinity) {
  const float first = function(std::clamp(x.low, least, greatest)),
              last = function(std::clamp(x.high, least, greatest));
  return {std::min(first, last), std::max(first, last), x.may_be_nan || x.low < least || x.high > greatest};
}

/// For a function that only rises or only falls in each argument. With an infinite argument it may be NaN.
template <class Function>
FloatInterval from_corners(const Function& function, const FloatInterval& a, const FloatInterval& b) {
  const float p = function(a.low, b.low), q = function(a.low, b.high);
  const float r = function(a.high, b.low), s = function(a.high, b.high);
  if (std::isunordered(p, q) || std::isunordered(r, s)) return FloatInterval::unknown();
  return {std::min(std::min(p, q), std::min(r, s)), std::max(std::max(p, q), std::max(r, s)),
          a.may_be_nan || b.may_be_nan || !is_finite(a) || !is_finite(b)};
}

/// Of the cosine of x less `lag`.
FloatInterval wave(const FloatInterval& x, double lag) {
  constexpr double turn = 2 * std::numbers::pi, accurate_angle = 2e7;
  const double first = x.low - lag, last = x.high - lag;
  if (std::max(-first, last) > accurate_angle) return widened({-1, 1, x.may_be_nan || !is_finite(x)});
  const auto passes = [&](double phase) { return std::ceil((first - phase) / turn) * turn + phase <= last; };
  const auto at_first = static_cast<float>(std::cos(first)), at_last = static_cast<float>(std::cos(last));
  return widened(
      {passes(turn / 2) ? -1 : std::min(at_first, at_last), passes(0) ? 1 : std::max(at_first, at_last), x.may_be_nan});
}

}  // namespace

FloatInterval either(const FloatInterval& a, const FloatInterval& b) {
  return {std::min(a.low, b.low), std::max(a.high, b.high), a.may_be_nan || b.may_be_nan};
}

FloatInterval operator+(const FloatInterval& a, const FloatInterval& b) {
  return {a.low + b.low, a.high + b.high, a.may_be_nan || b.may_be_nan || (!is_finite(a) && !is_finite(b))};
}

FloatInterval operator*(const FloatInterval& a, const FloatInterval& b) {
  // A variable times itself is never negative.
  if (&a == &b) return monotonic([](float x) { return x * x; }, abs(a));
  return from_corners(std::multiplies<float>{}, a, b);
}

FloatInterval operator/(const FloatInterval& a, const FloatInterval& b) {
  return holds_zero(b) ? FloatInterval::unknown() : from_corners(std::divides<float>{}, a, b);
}

FloatInterval min(const FloatInterval& a, const FloatInterval& b) {
  return {std::min(a.low, b.low), b.may_be_nan ? a.high : std::min(a.high, b.high), a.may_be_nan};
}

FloatInterval abs(const FloatInterval& x) {
  return {std::max({x.low, -x.high, 0.0f}), std::max(-x.low, x.high), x.may_be_nan};
}

FloatInterval floor(const FloatInterval& x) { return monotonic(::floorf, x); }
FloatInterval round(const FloatInterval& x) { return monotonic(::nearbyintf, x); }
FloatInterval trunc(const FloatInterval& x) { return monotonic(::truncf, x); }
FloatInterval sqrt(const FloatInterval& x) { return monotonic(::sqrtf, x, 0); }
FloatInterval exp(const FloatInterval& x) { return widened(monotonic(::expf, x)); }
FloatInterval exp2(const FloatInterval& x) { return widened(monotonic(::exp2f, x)); }
FloatInterval log(const FloatInterval& x) { return widened(monotonic(::logf, x, 0)); }
FloatInterval log2(const FloatInterval& x) { return widened(monotonic(::log2f, x, 0)); }
FloatInterval asin(const FloatInterval& x) { return widened(monotonic(::asinf, x, -1, 1)); }
FloatInterval acos(const FloatInterval& x) { return widened(monotonic(::acosf, x, -1, 1)); }
FloatInterval sin(const FloatInterval& x) { return wave(x, std::numbers::pi / 2); }
FloatInterval cos(const FloatInterval& x) { return wave(x, 0); }

FloatInterval pow(const FloatInterval& x, const FloatInterval& y) {
  const FloatInterval zero{0, 0, x.may_be_nan || y.may_be_nan};
  if (x.high <= 0) return zero;
  const FloatInterval of_positive = widened(from_corners(::powf, max(x, std::numeric_limits<float>::denorm_min()), y));
  return x.low <= 0 ? either(of_positive, zero) : of_positive;
}

FloatInterval atan2(const FloatInterval& y, const FloatInterval& x) {
  constexpr float pi = std::numbers::pi_v<float>;
  const bool meets_jump = holds_zero(y) && x.low <= 0;
  return widened(meets_jump ? FloatInterval{-pi, pi, x.may_be_nan || y.may_be_nan} : from_corners(::atan2f, y, x));
}

}  // namespace kiln::detail
