#include "ops/vector/path/clip.hpp"

namespace kiln::contour {
namespace {

/// The y at which the line from `a` to `b` reaches `x`. It is found from the line's intercept, without cancellation
/// or overflow, so it is accurate however far away the ends are.
double height_at(Point a, Point b, double x) {
  const double largest = std::max({std::abs(a.x), std::abs(a.y), std::abs(b.x), std::abs(b.y), 1.0});
  const double scale = std::ldexp(1.0, -std::ilogb(largest));
  const Point p = a * scale, q = b * scale;
  const double product = p.x * q.y;
  const double moment = std::fma(q.x, p.y, -product) - std::fma(p.x, q.y, -product);
  const double y = (moment + x * scale * (q.y - p.y)) / (q.x - p.x) / scale;
  return std::isnan(y) ? a.y : std::clamp(y, std::min(a.y, b.y), std::max(a.y, b.y));
}

Point transposed(Point point) { return {point.y, point.x}; }

}  // namespace

/// Cuts the line where it crosses this side and the later ones.
void ClampedLine::add(Point from, Point to, std::size_t side) {
  if (side == sides) {
    corners_.at(count_++) = box_.nearest_to(to);
    return;
  }
  const bool upright = side % 2 == 0;
  const auto turned = [&](Point point) { return upright ? point : transposed(point); };
  const double at = turned(side < 2 ? box_.low : box_.high).x;
  const Point a = turned(from), b = turned(to);
  if (std::min(a.x, b.x) < at && at < std::max(a.x, b.x)) {
    const Point crossing = turned({at, height_at(a, b, at)});
    add(from, crossing, side + 1);
    from = crossing;
  }
  add(from, to, side + 1);
}

}  // namespace kiln::contour
