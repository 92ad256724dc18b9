#include "ops/vector/path/flatten.hpp"

#include <kiln/engine/cancellation.hpp>

#include <optional>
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

/// Which ends of a curve may have a cap or a join.
struct SharpEnds {
  bool start = true, end = true;
};

/// Notes where a curve carries on in the direction of the one before it, so closely that no join could be seen.
void find_smooth_ends(const Path& path, const Affine& transform, double lever, std::vector<SharpEnds>& ends) {
  struct End {
    std::size_t curve = 0;
    Point at, heading;
  };
  constexpr double greatest_slope = 0.01;
  const double slope = std::min(flatness / lever, greatest_slope);
  const auto meet = [&](const std::optional<End>& before, const std::optional<End>& after) {
    if (!before || !after || before->at != after->at) return;
    if (std::abs(cross(before->heading, after->heading)) < slope * dot(before->heading, after->heading)) {
      ends[before->curve].end = ends[after->curve].start = false;
    }
  };

  // The start of the contour and its end so far, if they belong to curves.
  std::optional<End> first, last;
  bool is_at_start = true;
  std::size_t index = 0;
  const auto move = [&](Point /*to*/) {
    first = last = std::nullopt;
    is_at_start = true;
  };
  const auto line = [&](Point /*to*/) {
    last = std::nullopt;
    is_at_start = false;
  };
  const auto curve = [&](const Curve& part) {
    const auto& points = part.points;
    const End start{index, points[0], points[1] - points[0]};
    meet(last, start);
    if (std::exchange(is_at_start, false)) first = start;
    last = End{index++, points[3], points[3] - points[2]};
  };
  path.visit(transform, {move, line, curve, [&] { meet(last, first); }});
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

/// A curve as polynomials in its parameter, which are quick to evaluate.
class CurveSampler {
public:
  /// Offsets from the first point keep a level or upright curve exactly so.
  explicit CurveSampler(const Curve& curve) : start_(curve.points[0]), weights_(coefficients(curve.weights)) {
    std::array<Point, 4> offsets;
    for (std::size_t i = 0; i < 4; ++i) offsets[i] = (curve.points[i] - start_) * curve.weights[i];
    offsets_ = coefficients(offsets);
  }

  Point at(double t) const { return start_ + value_at(offsets_, t) * (1 / value_at(weights_, t)); }

private:
  template <class T>
  static std::array<T, 4> coefficients(const std::array<T, 4>& p) {
    return {p[0], (p[1] - p[0]) * 3, ((p[2] - p[1]) - (p[1] - p[0])) * 3, p[3] - p[0] - (p[2] - p[1]) * 3};
  }
  template <class T>
  static T value_at(const std::array<T, 4>& c, double t) {
    return c[0] + c[1] * t + (c[2] + c[3] * t) * (t * t);
  }

  Point start_;
  std::array<double, 4> weights_;
  std::array<Point, 4> offsets_;
};

/// Halves a curve until each piece is flat, or bends so evenly that a few equal steps follow it.
class CurveFlattener {
public:
  CurveFlattener(const Box& visible, double lever, double tolerance, ContourSink& sink)
      : visible_(visible), lever_(lever), tolerance_(tolerance), sink_(sink) {}

  /// `first` and `last` say whether the piece starts or ends at a sharp end of its curve.
  void add(const Curve& piece, bool first, bool last, int depth) {
    constexpr int deepest = 1100;  // Brings the largest double down to less than a pixel.
    const int steps = depth == deepest || !piece.hull().meets(visible_) ? 1 : steps_for(piece, first, last);
    if (steps == 0) {
      const auto halves = piece.halves();
      add(halves[0], first, false, depth + 1);
      return add(halves[1], false, last, depth + 1);
    }
    if (steps > 1) add_inner_vertices(piece, steps);
    sink_.line_to(piece.points[3], !last);
  }

private:
  /// Each lies outside the curve by two thirds of what a chord strays. The chords then cut off as much area as they
  /// add, and stay closer to the curve than if they lay wholly inside.
  void add_inner_vertices(const Curve& piece, int steps) {
    const double step = 1.0 / steps;
    const CurveSampler curve{piece};
    Point before = piece.points[0], at = curve.at(step);
    for (int i = 2; i <= steps; ++i) {
      const Point after = curve.at(i * step);
      sink_.line_to(at + ((at - before) + (at - after)) * (1.0 / 12), true);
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
    if (lever_ == 0 || !(first || last)) return steps;
    const CurveSampler curve{piece};
    const double bulge = bend / (steps * steps);
    if (first && !points_well(bulge, curve.at(1.0 / steps) - piece.points[0])) return 0;
    if (last && !points_well(bulge, curve.at(1 - 1.0 / steps) - piece.points[3])) return 0;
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
  ContourSink& sink_;
};

}  // namespace

void flatten(const Path& path, const Affine& transform, const Box& visible, Lever lever, ContourSink& sink) {
  constexpr std::int64_t curve_operations = 10'000;
  const std::vector<double> tolerances =
      path.curve_count() > 0 ? tolerances_of(path, transform) : std::vector<double>{};
  std::vector<SharpEnds> ends(path.curve_count());
  if (lever.length > 0 && !lever.at_all_ends && ends.size() > 1) find_smooth_ends(path, transform, lever.length, ends);
  std::size_t contours = 0, curves = 0;
  CancellationCheck check;
  const auto move = [&](Point to) {
    ++contours;
    sink.move_to(to);
  };
  const auto curve = [&](const Curve& whole) {
    check.after(curve_operations);
    const SharpEnds sharp = ends[curves++];
    CurveFlattener{visible, lever.length, tolerances[contours - 1], sink}.add(whole, sharp.start, sharp.end, 0);
  };
  path.visit(transform, {move, [&](Point to) { sink.line_to(to, false); }, curve, [&] { sink.close(); }});
}

}  // namespace kiln::contour
