#include "ops/vector/path/flatten.hpp"

#include <kiln/engine/cancellation.hpp>

namespace kiln::contour {
namespace {

/// The square of the distance from the origin's chord to a point.
double squared_distance(Point chord, Point point) {
  const double reach = dot(chord, chord);
  const Point away = point - chord * (reach > 0 ? std::clamp(dot(point, chord) / reach, 0.0, 1.0) : 0.0);
  const double squared = dot(away, away);
  return std::isnan(squared) ? Box::infinity : squared;
}

/// One for each contour. Small ones are followed more closely, so that even a dot keeps its area.
std::vector<double> tolerances_of(const Path& path, const Affine& transform) {
  std::vector<Box> hulls;
  path.visit(transform, {.move =
                             [&](Point to) {
                               hulls.push_back({to, to});
                             },
                         .line = [&](Point to) { hulls.back().add(to); },
                         .curve = [&](const Curve& curve) { hulls.back().add(curve.hull()); },
                         .close = [] {}});
  std::vector<double> tolerances(hulls.size());
  std::transform(hulls.begin(), hulls.end(), tolerances.begin(), [](const Box& hull) {
    const double size = std::min(hull.size().x, hull.size().y);
    return std::clamp(size * (size < 2 ? 0.001 : 0.004), 1e-6, flatness);
  });
  return tolerances;
}

class CurveFlattener {
public:
  CurveFlattener(const Box& visible, double lever, double tolerance, std::vector<Vertex>& vertices)
      : visible_(visible), lever_(lever), tolerance_(tolerance), vertices_(vertices) {}

  void add(const Curve& piece, bool first, bool last, int depth) {
    constexpr int deepest = 1100;  // Brings the largest double down to less than a pixel.
    if (depth == deepest || !piece.hull().meets(visible_) || is_flat(piece, first || last)) {
      vertices_.push_back({piece.points[3], !last});
      return;
    }
    const auto halves = piece.halves();
    add(halves[0], first, false, depth + 1);
    add(halves[1], false, last, depth + 1);
  }

private:
  bool is_flat(const Curve& piece, bool at_end) const {
    const auto& points = piece.points;
    const Point chord = points[3] - points[0];
    const double bulge = std::sqrt(
        std::max(squared_distance(chord, points[1] - points[0]), squared_distance(chord, points[2] - points[0])));
    if (bulge > tolerance_) return false;
    // The bulge over the length measures how far askew the chord points.
    return !at_end || lever_ == 0 || bulge < 1e-6 || bulge * lever_ <= flatness * length(chord);
  }

  Box visible_;
  double lever_, tolerance_;
  std::vector<Vertex>& vertices_;
};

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

/// Keeps what lies at or beyond `least` along x, and turns it by a quarter to face the next side of the box.
Polygon cut_and_turn(const Polygon& polygon, double least) {
  Polygon kept;
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Point from = polygon[i], to = polygon[(i + 1) % polygon.size()];
    if (from.x >= least) kept.push_back({from.y, -from.x});
    if ((from.x >= least) != (to.x >= least)) kept.push_back({height_at(from, to, least), -least});
  }
  return kept;
}

}  // namespace

std::vector<Polyline> flatten(const Path& path, const Affine& transform, const Box& visible, double lever) {
  const std::vector<double> tolerances = tolerances_of(path, transform);
  std::vector<Polyline> lines;
  const auto move = [&](Point to) { lines.push_back({.vertices = {{to}}}); };
  const auto line = [&](Point to) { lines.back().vertices.push_back({to}); };
  const auto curve = [&](const Curve& whole) {
    throw_if_cancelled();
    CurveFlattener{visible, lever, tolerances[lines.size() - 1], lines.back().vertices}.add(whole, true, true, 0);
  };
  path.visit(transform, {move, line, curve, [&] { lines.back().closed = true; }});
  std::erase_if(lines, [](const Polyline& each) { return each.vertices.size() == 1 && !each.closed; });
  return lines;
}

Polygon clipped(Polygon polygon, const Box& box) {
  if (std::all_of(polygon.begin(), polygon.end(), [&](Point point) { return box.contains(point); })) return polygon;
  for (const double side : {box.low.x, box.low.y, -box.high.x, -box.high.y}) polygon = cut_and_turn(polygon, side);
  return polygon;
}

}  // namespace kiln::contour
