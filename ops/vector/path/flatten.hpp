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

/// Takes contours of straight lines, a vertex at a time.
class ContourSink {
public:
  virtual void move_to(Point to) = 0;
  virtual void line_to(Point to, bool smooth) = 0;
  virtual void close() = 0;

protected:
  ~ContourSink() = default;
};

/// Makes the ends of curves point the right way closely enough to place a stroke's cap or join.
struct Lever {
  /// How far those reach, in pixels.
  double length = 0;
  /// It also counts where a curve runs smoothly into the next, which needs no join but may be the end of a dash.
  bool at_all_ends = false;
};

/// Gives the sink the transformed path as straight lines. Curves are followed only within `visible`, and cut short
/// elsewhere.
void flatten(const Path& path, const Affine& transform, const Box& visible, Lever lever, ContourSink& sink);

}  // namespace kiln::contour
