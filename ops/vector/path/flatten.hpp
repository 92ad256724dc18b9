#pragma once

#include "ops/vector/path/path.hpp"

#include <vector>

namespace kiln::contour {

/// How far, in pixels, a chord may stray from its curve.
inline constexpr double flatness = 0.02;

struct Vertex {
  Point at;
  /// It lies inside a curve, so a stroke has no join there.
  bool smooth = false;
};

/// A contour of straight lines.
struct Polyline {
  std::vector<Vertex> vertices;
  bool closed = false;
};

/// A contour that is closed by a line from its last point to its first.
using Polygon = std::vector<Point>;

/// The transformed path as straight lines. Curves are followed only within `visible`, and cut short elsewhere.
/// Their ends point the right way closely enough to place a stroke's cap or join that is a `lever` away.
std::vector<Polyline> flatten(const Path& path, const Affine& transform, const Box& visible, double lever = 0);

/// The part of a polygon within a box, with the same winding numbers there.
Polygon clipped(Polygon polygon, const Box& box);

}  // namespace kiln::contour
