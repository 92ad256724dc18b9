#pragma once

#include "ops/vector/path/flatten.hpp"

#include <cstdint>
#include <vector>

namespace kiln::contour {

enum class Cap : std::uint8_t { butt, round, square };
enum class Join : std::uint8_t { miter, round, bevel };

/// How a path is stroked, in the path's own units.
struct Pen {
  double width = 1;
  Cap cap = Cap::butt;
  Join join = Join::miter;
  double miter_limit = 4;
  /// The lengths of dashes and gaps in turn: an even number of them with a positive sum, or none for a solid line.
  std::vector<double> dashes;
  double dash_offset = 0;
  /// Otherwise its lengths are in pixels, whatever the path's transform.
  bool scales = true;

  /// The farthest from the path that it paints, in pixels.
  double reach(const Affine& transform) const;

  friend bool operator==(const Pen&, const Pen&) = default;
};

/// Gives the sink contours that cover the stroke when filled by the nonzero rule, as far as it lies within `visible`.
void stroke(const Path& path, const Pen& pen, const Affine& transform, const Box& visible, ContourSink& sink);

/// The pen's dashes along some lines, less those that lie far from `visible`.
/// Throws Error if there would be millions.
std::vector<Polyline> dashed(const std::vector<Polyline>& lines, const Pen& pen, const Box& visible);

}  // namespace kiln::contour
