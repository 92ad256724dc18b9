#pragma once

#include <array>
#include <optional>

namespace kiln::transform {

/// A rectangle along the axes, in coordinates where pixel (i, j) covers [i, i + 1) x [j, j + 1).
struct Rectangle {
  double left = 0, top = 0, right = 0, bottom = 0;
};

/// One of a point's three homogeneous coordinates, as a function of x and y.
struct Linear {
  double x = 0, y = 0, constant = 0;

  double operator()(double at_x, double at_y) const { return x * at_x + y * at_y + constant; }
  friend bool operator==(const Linear&, const Linear&) = default;
};

inline Linear operator*(double factor, const Linear& a) { return {factor * a.x, factor * a.y, factor * a.constant}; }
inline Linear operator+(const Linear& a, const Linear& b) { return {a.x + b.x, a.y + b.y, a.constant + b.constant}; }
inline Linear operator-(const Linear& a, const Linear& b) { return a + -1 * b; }

/// Takes a point to (u / w, v / w).
struct Matrix {
  Linear u{1, 0, 0}, v{0, 1, 0}, w{0, 0, 1};

  static Matrix translation(double x, double y) { return {{1, 0, x}, {0, 1, y}}; }
  static Matrix scaling(double x, double y) { return {{x, 0, 0}, {0, y, 0}}; }
  /// Anticlockwise on the screen.
  static Matrix rotation(double degrees);

  bool is_affine() const { return w == Matrix{}.w; }
  /// Whether it takes whole pixels to whole pixels: a move, a flip or a quarter turn.
  bool keeps_grid() const;
  bool is_translation() const { return *this == translation(u.constant, v.constant); }
  /// Its first two rows as a map of space that leaves z alone, in three rows of four.
  std::array<double, 12> in_space() const { return {u.x, u.y, 0, u.constant, v.x, v.y, 0, v.constant, 0, 0, 1, 0}; }
  /// The largest magnitude of an entry; infinite if any is not a number.
  double largest() const;

  /// With the entries that are a rounding error away from a whole number made whole.
  Matrix snapped() const;
  /// None when it flattens the plane, or all but does.
  std::optional<Matrix> inverse() const;
  /// The least rectangle around what becomes of the part of `area` where w is at least `least_w`, which is positive.
  std::optional<Rectangle> image_of(const Rectangle& area, double least_w) const;

  friend bool operator==(const Matrix&, const Matrix&) = default;
};

/// Applies `inner` first.
Matrix operator*(const Matrix& outer, const Matrix& inner);

}  // namespace kiln::transform
