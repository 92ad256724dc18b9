#include "ops/grading/monotone_curve.hpp"

#include <algorithm>
#include <cstddef>
#include <utility>

namespace kiln::grading {
namespace {

/// The straight line between two neighbouring points.
struct Chord {
  double width, slope;
};

/// The slope where two chords meet: a weighted harmonic mean, or 0 at a peak, a trough or a plateau.
double slope_between(const Chord& before, const Chord& after) {
  if (before.slope * after.slope <= 0) return 0;
  const double first = before.width + 2 * after.width, second = 2 * before.width + after.width;
  return (first + second) / (first / before.slope + second / after.slope);
}

/// The slope at an end: that of the parabola through the three nearest points, unless it would overshoot.
double slope_at_end(const Chord& outer, const Chord& inner) {
  const double slope = outer.slope + (outer.slope - inner.slope) * outer.width / (outer.width + inner.width);
  const double steepest = 3 * outer.slope;
  return std::clamp(slope, std::min(steepest, 0.0), std::max(steepest, 0.0));
}

}  // namespace

MonotoneCurve::MonotoneCurve(std::vector<CurvePoint> points) : points_(std::move(points)), slopes_(points_.size()) {
  const std::size_t last = points_.size() - 1;
  if (last == 0) return;
  const auto chord = [&](std::size_t i) {
    const double width = points_[i + 1].x - points_[i].x;
    return Chord{width, (points_[i + 1].y - points_[i].y) / width};
  };
  for (std::size_t i = 1; i < last; ++i) slopes_[i] = slope_between(chord(i - 1), chord(i));
  slopes_.front() = last == 1 ? chord(0).slope : slope_at_end(chord(0), chord(1));
  slopes_.back() = last == 1 ? chord(0).slope : slope_at_end(chord(last - 1), chord(last - 2));
}

double MonotoneCurve::operator()(double x) const {
  if (x <= points_.front().x) return points_.front().y;
  if (x >= points_.back().x) return points_.back().y;
  const std::size_t i = std::ranges::upper_bound(points_, x, {}, &CurvePoint::x) - points_.begin() - 1;
  const CurvePoint &from = points_[i], &to = points_[i + 1];
  const double width = to.x - from.x, rise = to.y - from.y, t = (x - from.x) / width;
  // The cubic is the chord, plus a bend that is 0 at both ends and gives them their slopes.
  const double bend = (1 - t) * (slopes_[i] * width - rise) - t * (slopes_[i + 1] * width - rise);
  return from.y + t * (rise + (1 - t) * bend);
}

}  // namespace kiln::grading
