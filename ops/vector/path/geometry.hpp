#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numbers>

namespace kiln::contour {

struct Point {
  double x = 0, y = 0;

  bool finite() const { return std::isfinite(x) && std::isfinite(y); }
  friend bool operator==(const Point&, const Point&) = default;
};

inline Point operator+(Point a, Point b) { return {a.x + b.x, a.y + b.y}; }
inline Point operator-(Point a, Point b) { return {a.x - b.x, a.y - b.y}; }
inline Point operator*(Point a, double factor) { return {a.x * factor, a.y * factor}; }
inline double dot(Point a, Point b) { return a.x * b.x + a.y * b.y; }
inline double cross(Point a, Point b) { return a.x * b.y - a.y * b.x; }
inline double length(Point a) {
  // Only a square that overflows or vanishes needs `hypot`, which is far slower.
  const double square = dot(a, a);
  return std::isnormal(square) ? std::sqrt(square) : std::hypot(a.x, a.y);
}
/// The point a fraction `t` of the way from `a` to `b`. It cannot overflow.
inline Point mix(Point a, Point b, double t) { return a * (1 - t) + b * t; }
inline double radians(double degrees) { return degrees * (std::numbers::pi / 180); }

/// A rectangle along the axes. By default it holds nothing.
struct Box {
  static constexpr double infinity = std::numeric_limits<double>::infinity();
  Point low{infinity, infinity}, high{-infinity, -infinity};

  static Box plane() { return {{-infinity, -infinity}, {infinity, infinity}}; }

  bool empty() const { return low.x > high.x || low.y > high.y; }
  Point size() const { return high - low; }
  Box grown(double margin) const { return {low - Point{margin, margin}, high + Point{margin, margin}}; }
  bool contains(Point p) const { return low.x <= p.x && p.x <= high.x && low.y <= p.y && p.y <= high.y; }
  Point nearest_to(Point p) const { return {std::clamp(p.x, low.x, high.x), std::clamp(p.y, low.y, high.y)}; }
  bool meets(const Box& other) const {
    return low.x <= other.high.x && other.low.x <= high.x && low.y <= other.high.y && other.low.y <= high.y;
  }

  void add(Point p) { add(Box{p, p}); }
  void add(const Box& other) {
    low = {std::min(low.x, other.low.x), std::min(low.y, other.low.y)};
    high = {std::max(high.x, other.high.x), std::max(high.y, other.high.y)};
  }
};

/// SVG's `matrix(a b c d e f)`, which takes (x, y) to (a x + c y + e, b x + d y + f).
struct Affine {
  double a = 1, b = 0, c = 0, d = 1, e = 0, f = 0;

  static Affine translation(Point by) { return {1, 0, 0, 1, by.x, by.y}; }
  static Affine scaling(Point by) { return {by.x, 0, 0, by.y, 0, 0}; }
  static Affine rotation(double angle) {
    return {std::cos(angle), std::sin(angle), -std::sin(angle), std::cos(angle), 0, 0};
  }

  Point operator()(Point p) const { return {a * p.x + c * p.y + e, b * p.x + d * p.y + f}; }
  double determinant() const { return a * d - b * c; }
  /// The most that it lengthens a line.
  double stretch() const { return (std::hypot(a + d, b - c) + std::hypot(a - d, b + c)) / 2; }
  Affine inverse() const {
    const double k = 1 / determinant();
    return {d * k, -b * k, -c * k, a * k, (c * f - d * e) * k, (b * e - a * f) * k};
  }

  std::array<double, 6> entries() const { return {a, b, c, d, e, f}; }
};

/// Applies `inner` first.
inline Affine operator*(const Affine& outer, const Affine& inner) {
  const Point origin = outer({inner.e, inner.f});
  return {outer.a * inner.a + outer.c * inner.b,
          outer.b * inner.a + outer.d * inner.b,
          outer.a * inner.c + outer.c * inner.d,
          outer.b * inner.c + outer.d * inner.d,
          origin.x,
          origin.y};
}

}  // namespace kiln::contour
