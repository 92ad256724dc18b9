#pragma once

#include "ops/vector/path/geometry.hpp"

#include <array>
#include <span>

namespace kiln::contour {

/// What becomes of a line when each of its points is moved to the nearest point of a box. That clips a contour to the
/// box, and keeps the winding numbers within it.
class ClampedLine {
public:
  ClampedLine(Point from, Point to, const Box& box) : box_(box) { add(from, to, 0); }

  /// The corners after the first.
  std::span<const Point> corners() const { return std::span{corners_}.first(count_); }

private:
  static constexpr std::size_t sides = 4;

  void add(Point from, Point to, std::size_t side);

  Box box_;
  /// A line crosses each side only once, but with rounding each part of it might.
  std::array<Point, 1U << sides> corners_;
  std::size_t count_ = 0;
};

}  // namespace kiln::contour
