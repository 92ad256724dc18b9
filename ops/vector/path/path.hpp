#pragma once

#include "ops/vector/path/geometry.hpp"

#include <array>
#include <cstdint>
#include <functional>
#include <vector>

namespace kiln::contour {

/// A rational cubic Bézier curve, the one form that holds quadratics, cubics and elliptical arcs exactly.
/// It lies within the hull of its points.
struct Curve {
  std::array<Point, 4> points;
  std::array<double, 4> weights{1, 1, 1, 1};

  std::array<Curve, 2> halves() const;
  Box hull() const;
};

/// The arguments of SVG's `A` command, less its end.
struct Arc {
  Point radii;
  double degrees = 0;
  bool large = false, clockwise = true;
};

/// Contours of lines and curves. Each starts with `move_to`, or else where the last one was closed.
class Path {
public:
  void move_to(Point to);
  void line_to(Point to);
  void quadratic_to(Point control, Point to) { conic_to(control, to, 1); }
  void cubic_to(Point first, Point second, Point to) { curve_to(first, second, to, 1); }
  void arc_to(const Arc& arc, Point to);
  void close();

  static Path rectangle(const Box& box);
  static Path ellipse(Point centre, Point radii);

  /// Makes room for this many points.
  void reserve(std::size_t points) { points_.reserve(points); }

  std::size_t point_count() const { return points_.size(); }
  std::size_t curve_count() const { return weights_.size(); }
  Point current() const { return current_; }
  bool finite() const { return finite_; }

  struct Visitor {
    std::function<void(Point)> move, line;
    std::function<void(const Curve&)> curve;
    std::function<void()> close;
  };
  /// Shows each part, transformed, to the visitor. Throws Error if the transform makes a coordinate overflow.
  void visit(const Affine& transform, const Visitor& visitor) const;

  /// The least box around the transformed path, to within `bounds_precision`.
  Box bounds(const Affine& transform = {}) const;
  static constexpr double bounds_precision = 1e-9;
  /// The box around its transformed points, which is quicker to find. It is the whole plane if one of them overflows.
  Box hull(const Affine& transform) const;

private:
  enum class Verb : std::uint8_t { move, line, curve, close };

  void conic_to(Point control, Point to, double weight);
  void curve_to(Point first, Point second, Point to, double weight);
  void add(Verb verb, std::initializer_list<Point> points);

  std::vector<Verb> verbs_;
  std::vector<Point> points_;
  /// For each curve, the weight of its two inner points.
  std::vector<double> weights_;
  Point start_, current_;
  bool finite_ = true;
};

}  // namespace kiln::contour
