#include "ops/vector/path/stroke.hpp"

#include <kiln/engine/error.hpp>

#include <utility>

namespace kiln::contour {
namespace {

/// One line of a polyline.
struct Leg {
  Vertex start;
  Point direction;
  double length = 0;
};

/// The legs that have a length, including the one that closes the line.
std::vector<Leg> legs_of(const std::vector<Vertex>& vertices, bool closed, double negligible) {
  std::vector<Leg> legs;
  legs.reserve(vertices.size());
  Vertex start = vertices.front();
  for (std::size_t i = 1; i < vertices.size() + (closed ? 1 : 0); ++i) {
    const Vertex end = vertices[i < vertices.size() ? i : 0];
    const Point half = end.at * 0.5 - start.at * 0.5;
    const double half_length = length(half);
    if (half_length > negligible) {
      legs.push_back({start, half * (1 / half_length), 2 * half_length});
      start = end;
    } else {
      start.smooth = start.smooth && end.smooth;
    }
  }
  return legs;
}

/// Makes them the legs of the same line, walked the other way.
void turn_back(std::vector<Leg>& legs) {
  Vertex end = legs.front().start;
  std::reverse(legs.begin(), legs.end());
  for (Leg& leg : legs) {
    std::swap(leg.start, end);
    leg.direction = leg.direction * -1;
  }
}

/// Keeps the contours that it is given, transformed.
class PolylineCollector final : public ContourSink {
public:
  explicit PolylineCollector(const Affine& transform) : transform_(transform) {}

  void move_to(Point to) override { lines_.push_back({.vertices = {{transform_(to)}}}); }
  void line_to(Point to, bool smooth) override {
    Vertex& vertex = lines_.back().vertices.emplace_back();
    vertex.at = transform_(to);
    vertex.smooth = smooth;
  }
  void close() override {
    Polyline& line = lines_.back();
    line.closed = true;
    // The last vertex is smooth only if it is also the first.
    line.vertices.front().smooth = line.vertices.back().smooth;
  }

  /// A lone move draws nothing.
  std::vector<Polyline> lines() && {
    std::erase_if(lines_, [](const Polyline& each) { return each.vertices.size() == 1 && !each.closed; });
    return std::move(lines_);
  }

private:
  Affine transform_;
  std::vector<Polyline> lines_;
};

/// Traces one side of a line and then the other, always with the line on the same hand.
class Stroker {
public:
  Stroker(const Pen& pen, const Affine& to_pixels, ContourSink& sink)
      : pen_(pen),
        to_pixels_(to_pixels),
        sink_(sink),
        radius_(pen.width / 2),
        curve_tolerance_(std::min(flatness / to_pixels.stretch(), 0.02 * radius_)),
        tolerance_(std::min(curve_tolerance_, 0.002 * radius_)) {}

  void add(const Polyline& line) {
    std::vector<Leg> legs = legs_of(line.vertices, line.closed, tolerance_ * 1e-6);
    const bool loop = line.closed && !legs.empty();
    // A line without length still has caps.
    if (legs.empty()) legs.push_back({line.vertices.front(), {1, 0}});
    for (const bool returning : {false, true}) {
      if (returning) turn_back(legs);
      starts_contour_ = loop || !returning;
      if (loop) join(legs.back(), legs.front());
      for (std::size_t i = 1; i < legs.size(); ++i) join(legs[i - 1], legs[i]);
      if (!loop) cap((returning ? line.vertices.front() : line.vertices.back()).at, legs.back().direction);
      if (loop || returning) sink_.close();
    }
  }

private:
  void put(const Point& point) {
    if (++points_ > 30'000'000) throw Error("the outline of a stroke has more than 30 million edges");
    const Point in_pixels = to_pixels_(point);
    if (!in_pixels.finite()) throw Error("a stroke is too large once it is transformed");
    std::exchange(starts_contour_, false) ? sink_.move_to(in_pixels) : sink_.line_to(in_pixels, false);
  }
  Point beside(Point direction) const { return Point{direction.y, -direction.x} * radius_; }

  void join(const Leg& in, const Leg& out) {
    const Point at = out.start.at, before = beside(in.direction), after = beside(out.direction);
    const double sine = cross(in.direction, out.direction), cosine = dot(in.direction, out.direction);
    const Join kind = out.start.smooth ? Join::round : pen_.join;
    const bool inner = sine < 0;
    if (cosine > -1 + 1e-12) {
      // The sides of the two legs meet this far along them from the vertex.
      const double reach = radius_ * std::abs(sine) / (1 + cosine);
      const bool meet =
          inner ? 2 * reach <= std::min(in.length, out.length) : is_pointed(out.start.smooth, cosine, reach);
      if (meet) return put(at + (before + after) * (1 / (1 + cosine)));
    }

    const double angle = std::atan2(std::abs(sine), cosine);
    put(at + before);
    // By way of the vertex, each leg keeps its whole rectangle however short it is.
    if (inner) put(at);
    if (inner && out.start.smooth) {
      // Inside a bend that is tighter than the pen, those rectangles fan out, and a wedge lies between them.
      put(at + after);
      arc(at, after, angle);
      put(at + before);
      put(at);
    }
    if (!inner && kind == Join::round) arc(at, before, angle);
    put(at + after);
  }

  bool is_pointed(bool smooth, double cosine, double reach) const {
    if (smooth) return reach * reach <= radius_ * curve_tolerance_;
    if (pen_.join == Join::round) return reach * reach <= radius_ * tolerance_;
    return pen_.join == Join::miter && (1 + cosine) * pen_.miter_limit * pen_.miter_limit >= 2;
  }

  void cap(Point at, Point direction) {
    const Point side = beside(direction);
    const Point end = pen_.cap == Cap::square ? at + direction * radius_ : at;
    put(end + side);
    if (pen_.cap == Cap::round) arc(end, side, std::numbers::pi);
    put(end - side);
  }

  /// The points of an arc, without its ends.
  void arc(Point centre, Point from, double angle) {
    const double step = std::max(std::sqrt(8 * tolerance_ / radius_), 1e-3);
    const int steps = static_cast<int>(std::ceil(angle / step));
    for (int i = 1; i < steps; ++i) put(centre + Affine::rotation(angle * i / steps)(from));
  }

  const Pen& pen_;
  Affine to_pixels_;
  ContourSink& sink_;
  double radius_;
  /// Along a curve, the errors of the two sides cancel. A cap or a join is followed closely enough to keep a dot's
  /// area.
  double curve_tolerance_, tolerance_;
  bool starts_contour_ = true;
  std::size_t points_ = 0;
};

Box transformed(const Box& box, const Affine& transform) { return Path::rectangle(box).bounds(transform); }

}  // namespace

double Pen::reach(const Affine& transform) const {
  const double corner = std::max(std::numbers::sqrt2, join == Join::miter ? miter_limit : 0);
  return width / 2 * corner * (scales ? transform.stretch() : 1);
}

void stroke(const Path& path, const Pen& pen, const Affine& transform, const Box& visible, ContourSink& sink) {
  const Affine to_pixels = pen.scales ? transform : Affine{};
  if (!std::isnormal(to_pixels.determinant()) || !std::isnormal(pen.width)) return;
  const Affine to_pen = to_pixels.inverse();

  // Dashes are measured along curves even where those are out of sight.
  constexpr double farthest = 1 << 20;
  const Box near = visible.grown(std::min(pen.reach(transform), farthest));
  const Box followed = pen.dashes.empty() ? near : visible.grown(farthest);
  PolylineCollector collector{to_pen};
  flatten(path, transform, followed, {2 * pen.reach(transform), !pen.dashes.empty()}, collector);
  std::vector<Polyline> lines = std::move(collector).lines();
  if (!pen.dashes.empty()) lines = dashed(lines, pen, transformed(near, to_pen));

  Stroker stroker{pen, to_pixels, sink};
  for (const Polyline& line : lines) stroker.add(line);
}

}  // namespace kiln::contour
