#include "ops/vector/raster/sweep.hpp"

#include <kiln/engine/cancellation.hpp>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <random>

namespace kiln::contour {
namespace {

/// Roughly what it costs to move one edge in the line.
constexpr std::int64_t step_operations = 100;

bool edges_cross(const BandEdge& a, const BandEdge& b) {
  const int top = std::max(a.top, b.top), bottom = std::min(a.bottom, b.bottom);
  if (top >= bottom || std::max(a.x_top, a.x_bottom) <= std::min(b.x_top, b.x_bottom)) return false;
  if (std::max(b.x_top, b.x_bottom) <= std::min(a.x_top, a.x_bottom)) return false;
  return (a.x_at(top) - b.x_at(top)) * (a.x_at(bottom) - b.x_at(bottom)) < -1e-12;
}

/// Polls pairs of edges, which takes far less time than a sweep that has to give up.
bool seem_to_cross_more_than(std::span<const BandEdge> edges, std::size_t crossings) {
  constexpr std::size_t hits_at_limit = 12;
  const std::size_t pairs = edges.size() * edges.size() / 2;
  if (pairs <= crossings) return false;
  std::minstd_rand random;
  std::size_t hits = 0;
  CancellationCheck check;
  for (std::size_t polls = hits_at_limit * pairs / crossings; polls > 0 && hits <= hits_at_limit; --polls) {
    check.after(step_operations);
    const BandEdge& one = edges[random() * edges.size() >> 31U];
    if (edges_cross(one, edges[random() * edges.size() >> 31U])) ++hits;
  }
  return hits > hits_at_limit;
}

}  // namespace

std::optional<std::span<const BandEdge>> Sweep::boundary(std::span<const BandEdge> edges, Interior interior,
                                                         std::size_t most_crossings) {
  if (seem_to_cross_more_than(edges, most_crossings)) return std::nullopt;
  interior_ = interior;
  load(edges);
  auto start = starts_.begin();
  CancellationCheck check;
  while (start != starts_.end() || !events_.empty()) {
    now_ = std::min(start == starts_.end() ? bottom_ : start->y, events_.empty() ? bottom_ : events_.top().y);
    while (!events_.empty() && events_.top().y == now_) {
      const Event event = events_.top();
      events_.pop();
      event.neighbour == none ? leave(event.edge) : cross(event.edge, event.neighbour);
    }
    for (; start != starts_.end() && start->y == now_; ++start) enter(*start);
    check.after(step_operations * std::ssize(disturbed_));
    settle();
    if (crossings_ > 2 * most_crossings) return std::nullopt;
  }

  now_ = bottom_;
  for (const Place place : line_) change_role(tracks_[place.edge], 0);
  if (interior.inverted) boundary_.push_back({0, 0, 0, steps_per_band, 1});
  return boundary_;
}

void Sweep::load(std::span<const BandEdge> edges) {
  tracks_.clear();
  starts_.clear();
  line_.clear();
  boundary_.clear();
  if (!events_.empty()) events_ = {};
  crossings_ = 0;
  bottom_ = 0;
  for (const BandEdge& edge : edges) {
    tracks_.push_back({.edge = edge, .slope = (edge.x_bottom - edge.x_top) / (edge.bottom - edge.top)});
    bottom_ = std::max(bottom_, edge.bottom);
  }

  // Edges mostly come in the order of their contours, and one that carries on from another can take over its place.
  const auto link = [&](int upper, int lower) {
    Track &above = tracks_[upper], &below = tracks_[lower];
    if (above.edge.bottom != below.edge.top || above.edge.x_bottom != below.edge.x_top) return;
    if (above.sequel != none || below.is_sequel) return;
    above.sequel = lower;
    below.is_sequel = true;
  };
  const auto count = static_cast<int>(tracks_.size());
  for (int i = 1; i < count; ++i) {
    link(i - 1, i);
    link(i, i - 1);
  }
  for (int i = 0; i < count; ++i) {
    const Track& track = tracks_[i];
    if (!track.is_sequel) starts_.push_back({track.edge.top, i, track.position(track.edge.top)});
  }
  std::sort(starts_.begin(), starts_.end(),
            [](const Start& a, const Start& b) { return a.y != b.y ? a.y < b.y : a.x < b.x; });
}

void Sweep::enter(const Start& start) {
  const bool rightmost = line_.empty() || position(line_.rbegin()->edge) <= start.x;
  activate(start.edge, line_.insert(rightmost ? line_.end() : line_.upper_bound(start.x), {start.edge}));
}

void Sweep::activate(int edge, Line::iterator place) {
  Track& track = tracks_[edge];
  track.active = true;
  track.place = place;
  place->edge = edge;
  if (track.edge.bottom < bottom_) events_.push({track.edge.bottom, edge, none});
  disturb(place);
  disturb(std::next(place));
}

void Sweep::leave(int edge) {
  Track& track = tracks_[edge];
  change_role(track, 0);
  track.active = track.disturbed = false;
  track.sequel == none ? disturb(line_.erase(track.place)) : activate(track.sequel, track.place);
}

void Sweep::cross(int edge, int neighbour) {
  Track &left = tracks_[edge], &right = tracks_[neighbour];
  // The event is stale if something has come between them since it was foreseen.
  if (!left.active || !right.active || std::next(left.place) != right.place) return;
  std::swap(left.place->edge, right.place->edge);
  std::swap(left.place, right.place);
  ++crossings_;
  disturb(right.place);
  disturb(left.place);
  disturb(std::next(left.place));
}

void Sweep::disturb(Line::iterator place) {
  if (place == line_.end() || std::exchange(tracks_[place->edge].disturbed, true)) return;
  disturbed_.emplace_back(position(place->edge), place->edge);
}

void Sweep::settle() {
  // From left to right, or a change of winding would run on past the one that undoes it.
  std::sort(disturbed_.begin(), disturbed_.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  for (const auto& entry : disturbed_) {
    if (!tracks_[entry.second].disturbed) continue;
    auto place = tracks_[entry.second].place;
    while (place != line_.begin() && tracks_[std::prev(place)->edge].disturbed) --place;
    renumber_from(place);
  }
  disturbed_.clear();
}

void Sweep::renumber_from(Line::iterator place) {
  int previous = place == line_.begin() ? none : std::prev(place)->edge;
  int winding = previous == none ? 0 : tracks_[previous].winding_before + tracks_[previous].edge.winding;
  for (; place != line_.end(); previous = (place++)->edge) {
    Track& track = tracks_[place->edge];
    if (std::exchange(track.disturbed, false)) {
      if (previous != none) foresee_crossing(previous, place->edge);
    } else if (track.winding_before == winding) {
      return;
    } else {
      ++crossings_;  // A level line of the contour crosses it here.
    }
    track.winding_before = winding;
    winding += track.edge.winding;
    const int role = (interior_.holds(winding) ? 1 : 0) - (interior_.holds(track.winding_before) ? 1 : 0);
    if (role != track.role) change_role(track, role);
  }
}

void Sweep::foresee_crossing(int edge, int neighbour) {
  // Well above the rounding error of a position, so that edges which coincide stay as they are.
  constexpr double slack = 1e-9;
  const Track &left = tracks_[edge], &right = tracks_[neighbour];
  const int last = std::min(left.edge.bottom, right.edge.bottom) - 1;
  const double gap = right.position(now_) - left.position(now_);
  const double last_gap = right.position(last) - left.position(last);
  if (gap < -slack) {
    events_.push({now_, edge, neighbour});
  } else if (last_gap < -slack) {
    const double steps = std::ceil((last - now_) * std::max(gap, 0.0) / (gap - last_gap));
    events_.push({std::clamp(now_ + static_cast<int>(steps), now_ + 1, last), edge, neighbour});
  }
}

void Sweep::change_role(Track& track, int role) {
  if (track.role != 0 && track.since < now_) {
    boundary_.push_back({track.edge.x_at(track.since), track.edge.x_at(now_), track.since, now_, track.role});
  }
  track.role = role;
  track.since = now_;
}

}  // namespace kiln::contour
