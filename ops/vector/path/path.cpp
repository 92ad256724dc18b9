#include "ops/vector/path/path.hpp"

#include <kiln/engine/error.hpp>

namespace kiln::contour {
namespace {

/// Grows the box around a curve whose ends it already holds. Only the pieces at an extreme are halved for long.
void enclose(const Curve& curve, Box& box, int halvings_left) {
  const Box enough = box.grown(Path::bounds_precision + 1e-14 * (box.size().x + box.size().y));
  if (halvings_left == 0 || (enough.contains(curve.points[1]) && enough.contains(curve.points[2]))) return;
  const auto halves = curve.halves();
  box.add(halves[1].points[0]);
  for (const Curve& half : halves) enclose(half, box, halvings_left - 1);
}

}  // namespace

std::array<Curve, 2> Curve::halves() const {
  // De Casteljau's construction, which leaves the second half in place.
  Curve first = *this, second = *this;
  for (std::size_t round = 1; round < 4; ++round) {
    for (std::size_t i = 0; i + round < 4; ++i) {
      const double sum = second.weights[i] + second.weights[i + 1];
      const Point from = second.points[i], to = second.points[i + 1];
      const Point between = mix(from, to, second.weights[i + 1] / sum);
      second.points[i] = {from.x == to.x ? to.x : between.x, from.y == to.y ? to.y : between.y};
      second.weights[i] = sum / 2;
    }
    first.points[round] = second.points[0];
    first.weights[round] = second.weights[0];
  }
  return {first, second};
}

Box Curve::hull() const {
  Box box;
  for (const Point point : points) box.add(point);
  return box;
}

void Path::add(Verb verb, std::initializer_list<Point> points) {
  if (verb != Verb::move && (verbs_.empty() || verbs_.back() == Verb::close)) move_to(start_);
  verbs_.push_back(verb);
  for (const Point point : points) {
    points_.push_back(point);
    finite_ = finite_ && point.finite();
    current_ = point;
  }
}

void Path::move_to(Point to) {
  add(Verb::move, {to});
  start_ = to;
}

void Path::line_to(Point to) { add(Verb::line, {to}); }

void Path::close() {
  if (verbs_.empty() || verbs_.back() == Verb::close) return;
  add(Verb::close, {});
  current_ = start_;
}

void Path::curve_to(Point first, Point second, Point to, double weight) {
  add(Verb::curve, {first, second, to});
  weights_.push_back(weight);
}

void Path::conic_to(Point control, Point to, double weight) {
  const double pull = 2 * weight / (1 + 2 * weight);
  curve_to(mix(current_, control, pull), mix(to, control, pull), to, (1 + 2 * weight) / 3);
}

void Path::arc_to(const Arc& arc, Point to) {
  constexpr double pi = std::numbers::pi;
  if (to == current_) return;
  if (arc.radii.x == 0 || arc.radii.y == 0) return line_to(to);

  // The ellipse is taken to a unit circle, and followed by its heading: a far centre would cost precision.
  const double tilt = radians(arc.degrees);
  const Point radii{std::abs(arc.radii.x), std::abs(arc.radii.y)};
  const Point upright = Affine::rotation(-tilt)(to * 0.5 - current_ * 0.5);
  const Point half_chord{upright.x / radii.x, upright.y / radii.y};
  const double sine = length(half_chord);
  const Affine from_circle = Affine::rotation(tilt) * Affine::scaling(radii * std::max(sine, 1.0));
  const auto along = [&](double heading) { return from_circle({std::cos(heading), std::sin(heading)}); };

  const double lesser_turn = sine > 1 - 1e-14 ? pi : 2 * std::asin(sine);
  const double turn = (arc.large ? 2 * pi - lesser_turn : lesser_turn) * (arc.clockwise ? 1 : -1);
  const int pieces = std::abs(turn) > pi ? 4 : 2;
  const double half = turn / (2 * pieces);
  for (int piece = 0; piece < pieces; ++piece) {
    const double heading = std::atan2(half_chord.y, half_chord.x) - turn / 2 + 2 * piece * half;
    const Point end = piece + 1 == pieces ? to : current_ + along(heading + half) * (2 * std::sin(std::abs(half)));
    conic_to(current_ + along(heading) * std::tan(std::abs(half)), end, std::cos(half));
  }
}

Path Path::rectangle(const Box& box) {
  Path path;
  path.move_to(box.low);
  path.line_to({box.high.x, box.low.y});
  path.line_to(box.high);
  path.line_to({box.low.x, box.high.y});
  path.close();
  return path;
}

Path Path::ellipse(Point centre, Point radii) {
  Path path;
  path.move_to({centre.x + radii.x, centre.y});
  path.arc_to({radii}, {centre.x - radii.x, centre.y});
  path.arc_to({radii}, {centre.x + radii.x, centre.y});
  path.close();
  return path;
}

void Path::visit(const Affine& transform, const Visitor& visitor) const {
  auto point = points_.begin();
  auto weight = weights_.begin();
  Point last;
  const auto next = [&] {
    last = transform(*point++);
    if (!last.finite()) throw Error("a coordinate is too large once it is transformed");
    return last;
  };
  for (const Verb verb : verbs_) {
    switch (verb) {
      case Verb::move:
        visitor.move(next());
        break;
      case Verb::line:
        visitor.line(next());
        break;
      case Verb::curve:
        visitor.curve({{last, next(), next(), next()}, {1, *weight, *weight, 1}});
        ++weight;
        break;
      case Verb::close:
        visitor.close();
        break;
    }
  }
}

Box Path::hull(const Affine& transform) const {
  Box box;
  for (const Point point : points_) {
    const Point moved = transform(point);
    if (!moved.finite()) return Box::plane();
    box.add(moved);
  }
  return box;
}

Box Path::bounds(const Affine& transform) const {
  Box box;
  Point last;
  const auto line = [&](Point to) {
    box.add(last);
    box.add(last = to);
  };
  const auto curve = [&](const Curve& part) {
    line(part.points[3]);
    enclose(part, box, 24);
  };
  visit(transform, {.move = [&](Point to) { last = to; }, .line = line, .curve = curve, .close = [&] { line(last); }});
  return box;
}

}  // namespace kiln::contour
