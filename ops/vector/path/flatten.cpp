#include "ops/vector/path/flatten.hpp"

#include <kiln/engine/cancellation.hpp>

#include <utility>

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

/// For a curve that turns little: if it is cut into n equal steps of its parameter, no step strays from its chord by
/// more than this over n². For any other curve it is infinite.
double bend_of(const Curve& curve) {
  constexpr double least_cosine = 0.8;
  const auto& points = curve.points;
  const std::array legs{points[1] - points[0], points[2] - points[1], points[3] - points[2]};
  const Point chord = points[3] - points[0];
  const double chord_square = dot(chord, chord);
  if (!std::isnormal(chord_square * chord_square)) return Box::infinity;

  // The curve always heads between its legs, and only the acceleration across its heading makes it stray.
  double most_square = 0;
  for (const Point leg : legs) {
    const double square = dot(leg, leg), along = dot(leg, chord);
    if (square <= 1e-20 * chord_square) continue;
    if (!(square <= chord_square && along * std::abs(along) >= least_cosine * least_cosine * square * chord_square)) {
      return Box::infinity;
    }
    const double across = std::max(std::abs(cross(leg, legs[1] - legs[0])), std::abs(cross(leg, legs[2] - legs[1])));
    most_square = std::max(most_square, across * across / square);
  }
  // A cubic accelerates by 6 times the difference of its legs, and a parabola strays by an eighth of its acceleration.
  return 6.0 / 8 * std::sqrt(most_square);
}

/// Halves a curve until each piece is flat, or bends so evenly that a few equal steps follow it.
class CurveFlattener {
public:
  CurveFlattener(const Box& visible, double lever, double tolerance, std::vector<Vertex>& vertices)
      : visible_(visible), lever_(lever), tolerance_(tolerance), vertices_(vertices) {}

  void add(const Curve& piece, bool first, bool last, int depth) {
    constexpr int deepest = 1100;  // Brings the largest double down to less than a pixel.
    const int steps = depth == deepest || !piece.hull().meets(visible_) ? 1 : steps_for(piece, first, last);
    if (steps == 0) {
      const auto halves = piece.halves();
      add(halves[0], first, false, depth + 1);
      return add(halves[1], false, last, depth + 1);
    }
    if (steps > 1) add_inner_vertices(piece, steps);
    vertices_.push_back({piece.points[3], !last});
  }

private:
  /// Each lies outside the curve by two thirds of what a chord strays. The chords then cut off as much area as they
  /// add, and stay closer to the curve than if they lay wholly inside.
  void add_inner_vertices(const Curve& piece, int steps) {
    const double step = 1.0 / steps;
    Point before = piece.points[0], at = piece.at(step);
    for (int i = 2; i <= steps; ++i) {
      const Point after = piece.at(i * step);
      vertices_.push_back({at + ((at - before) + (at - after)) * (1.0 / 12), true});
      before = std::exchange(at, after);
    }
  }

  /// It is 0 if the piece must be halved.
  int steps_for(const Curve& piece, bool first, bool last) const {
    // A longer piece bends unevenly, so that its halves need fewer steps.
    constexpr double most_steps = 16;
    // This share of what a chord would stray remains once its ends are moved out, with some to spare.
    constexpr double remaining = 0.8;
    const double bend = bend_of(piece);
    if ((bend <= tolerance_ || bend == Box::infinity) && is_flat(piece, first || last)) return 1;
    const double needed = std::sqrt(bend * remaining / tolerance_);
    if (needed >= most_steps) return 0;
    const int steps = std::max(static_cast<int>(needed) + 1, 2);
    if (lever_ == 0) return steps;
    const double bulge = bend / (steps * steps);
    if (first && !points_well(bulge, piece.at(1.0 / steps) - piece.points[0])) return 0;
    if (last && !points_well(bulge, piece.at(1 - 1.0 / steps) - piece.points[3])) return 0;
    return steps;
  }

  /// The bulge over the length measures how far askew a chord points.
  bool points_well(double bulge, Point chord) const {
    return bulge < 1e-6 || bulge * lever_ <= flatness * length(chord);
  }

  bool is_flat(const Curve& piece, bool at_end) const {
    const auto& points = piece.points;
    const Point chord = points[3] - points[0];
    const double bulge = std::sqrt(
        std::max(squared_distance(chord, points[1] - points[0]), squared_distance(chord, points[2] - points[0])));
    return bulge <= tolerance_ && (!at_end || lever_ == 0 || points_well(bulge, chord));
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
  kept.reserve(polygon.size() + 2);
  for (std::size_t i = 0; i < polygon.size(); ++i) {
    const Point from = polygon[i], to = polygon[i + 1 < polygon.size() ? i + 1 : 0];
    if (from.x >= least) kept.push_back({from.y, -from.x});
    if ((from.x >= least) != (to.x >= least)) kept.push_back({height_at(from, to, least), -least});
  }
  return kept;
}

}  // namespace

std::vector<Polyline> flatten(const Path& path, const Affine& transform, const Box& visible, double lever) {
  const std::vector<double> tolerances = tolerances_of(path, transform);
  std::vector<Polyline> lines;
  CancellationCheck check;
  const auto move = [&](Point to) { lines.push_back({.vertices = {{to}}}); };
  const auto line = [&](Point to) { lines.back().vertices.push_back({to}); };
  const auto curve = [&](const Curve& whole) {
    constexpr std::int64_t curve_operations = 10'000;
    check.after(curve_operations);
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
