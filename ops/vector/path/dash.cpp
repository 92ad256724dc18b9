#include "ops/vector/path/stroke.hpp"

#include <fmt/format.h>
#include <kiln/engine/error.hpp>

#include <numeric>
#include <utility>

namespace kiln::contour {
namespace {

constexpr std::size_t most_dashes = 1'000'000;

/// The stretch of a line that lies within a box, as distances from its start; the same two if there is none.
std::pair<double, double> stretch_within(const Box& box, Point from, Point direction, double whole) {
  double enter = 0, leave = whole;
  for (const auto axis : {&Point::x, &Point::y}) {
    if (direction.*axis == 0) {
      if (from.*axis < box.low.*axis || from.*axis > box.high.*axis) return {whole, whole};
      continue;
    }
    const double low = (box.low.*axis - from.*axis) / direction.*axis;
    const double high = (box.high.*axis - from.*axis) / direction.*axis;
    enter = std::max(enter, std::min(low, high));
    leave = std::min(leave, std::max(low, high));
  }
  return enter < leave ? std::pair{enter, leave} : std::pair{whole, whole};
}

class Dasher {
public:
  Dasher(const Pen& pen, const Box& visible) : pen_(pen), visible_(visible), ends_(pen.dashes.size()) {
    std::partial_sum(pen.dashes.begin(), pen.dashes.end(), ends_.begin());
  }

  void add(const Polyline& line) {
    const auto& vertices = line.vertices;
    const std::size_t first = dashes_.size();
    phase_ = 0;
    jump(pen_.dash_offset, vertices.front().at);
    const bool starts_down = down();
    for (std::size_t i = 1; i < vertices.size() + (line.closed ? 1 : 0); ++i) {
      follow(vertices[i - 1].at, vertices[i % vertices.size()]);
    }
    if (line.closed && starts_down && down()) join_ends(first);
  }

  std::vector<Polyline> dashes() && { return std::move(dashes_); }

private:
  bool down() const { return index_ % 2 == 0; }

  void begin_dash(Point at) {
    if (dashes_.size() == most_dashes) throw Error(fmt::format("a stroke has more than {} dashes", most_dashes));
    dashes_.push_back({.vertices = {{at}}});
  }

  /// Moves on through the pattern without drawing.
  void jump(double distance, Point to) {
    phase_ = std::isfinite(distance) ? std::fmod(phase_ + distance, ends_.back()) : 0;
    if (phase_ < 0) phase_ += ends_.back();
    index_ = phase_ == 0 ? 0 : std::upper_bound(ends_.begin(), ends_.end() - 1, phase_) - ends_.begin();
    if (down()) begin_dash(to);
  }

  void follow(Point from, const Vertex& to) {
    const double whole = length(to.at - from);
    if (whole == 0) return;
    const Point direction = (to.at - from) * (1 / whole);
    const auto [enter, leave] = stretch_within(visible_, from, direction, whole);
    if (enter > 0) jump(enter, from + direction * enter);
    if (enter < leave) draw(from + direction * enter, direction, leave - enter, to.smooth);
    if (leave < whole) jump(whole - leave, to.at);
  }

  void draw(Point from, Point direction, double distance, bool smooth_end) {
    double done = 0;
    while (ends_[index_] - phase_ < distance - done) {
      done += ends_[index_] - phase_;
      const Point at = from + direction * done;
      // A dash without length gets a trace of one, which turns its caps along the line.
      if (down())
        dashes_.back().vertices.push_back({at + direction * (pen_.dashes[index_] == 0 ? pen_.width * 1e-6 : 0)});
      index_ = (index_ + 1) % ends_.size();
      phase_ = index_ == 0 ? 0 : ends_[index_ - 1];
      if (down()) begin_dash(at);
    }
    phase_ += distance - done;
    if (down()) dashes_.back().vertices.push_back({from + direction * distance, smooth_end});
  }

  /// Makes one dash of the two that meet at the start of a closed line.
  void join_ends(std::size_t first) {
    Polyline& opening = dashes_[first];
    if (first + 1 == dashes_.size()) {
      opening.closed = true;
      return;
    }
    const auto& closing = dashes_.back().vertices;
    opening.vertices.insert(opening.vertices.begin(), closing.begin(), closing.end());
    dashes_.pop_back();
  }

  const Pen& pen_;
  Box visible_;
  /// Where each dash and gap ends within the pattern.
  std::vector<double> ends_;
  double phase_ = 0;
  std::size_t index_ = 0;
  std::vector<Polyline> dashes_;
};

}  // namespace

std::vector<Polyline> dashed(const std::vector<Polyline>& lines, const Pen& pen, const Box& visible) {
  Dasher dasher{pen, visible};
  for (const Polyline& line : lines) dasher.add(line);
  return std::move(dasher).dashes();
}

}  // namespace kiln::contour
