#include "ops/vector/raster/sweep.hpp"

#include <kiln/engine/cancellation.hpp>

#include <algorithm>
#include <cmath>
#include <random>

namespace kiln::contour {
namespace {

/// Roughly what it costs to move one edge in the line.
constexpr std::int64_t step_operations = 100;

bool edges_cross(const WindingEdge& a, const WindingEdge& b) {
  const int top = std::max(a.top, b.top), bottom = std::min(a.bottom, b.bottom);
  if (top >= bottom || std::max(a.x_top, a.x_bottom) <= std::min(b.x_top, b.x_bottom)) return false;
  if (std::max(b.x_top, b.x_bottom) <= std::min(a.x_top, a.x_bottom)) return false;
  return (a.x_at(top) - b.x_at(top)) * (a.x_at(bottom) - b.x_at(bottom)) < -1e-12;
}

/// Polls pairs of edges, which takes far less time than a sweep that has to give up.
bool seem_to_cross_more_than(std::span<const WindingEdge> edges, std::size_t crossings) {
  constexpr std::size_t hits_at_limit = 12;
  const std::size_t pairs = edges.size() * edges.size() / 2;
  if (pairs <= crossings) return false;
  std::minstd_rand random;
  std::size_t hits = 0;
  CancellationCheck check;
  for (std::size_t polls = hits_at_limit * pairs / crossings; polls > 0 && hits <= hits_at_limit; --polls) {
    check.after(step_operations);
    const WindingEdge& one = edges[random() * edges.size() >> 31U];
    if (edges_cross(one, edges[random() * edges.size() >> 31U])) ++hits;
  }
  return hits > hits_at_limit;
}

}  // namespace

std::optional<std::span<const WindingEdge>> Sweep::boundary(std::span<const WindingEdge> edges, Interior interior,
                                                            std::size_t most_crossings) {
  if (seem_to_cross_more_than(edges, most_crossings)) return std::nullopt;
  interior_ = interior;
  load(edges);
  auto start = starts_.begin();
  CancellationCheck check;
  while (start != starts_.end() || !events_.empty()) {
    now_ = std::min(start == starts_.end() ? bottom_ : start->y, events_.empty() ? bottom_ : events_.front().y);
    while (!events_.empty() && events_.front().y == now_) {
      const Event event = events_.front();
      std::pop_heap(events_.begin(), events_.end());
      events_.pop_back();
      event.neighbour == none ? leave(event.edge) : cross(event.edge, event.neighbour);
    }
    for (; start != starts_.end() && start->y == now_; ++start) enter(*start);
    check.after(step_operations * (1 + std::ssize(disturbed_)));
    settle();
    if (crossings_ > 2 * most_crossings) return std::nullopt;
  }

  now_ = bottom_;
  for (int edge = tracks_[line_end].next; edge != line_end; edge = tracks_[edge].next) change_role(tracks_[edge], 0);
  if (interior.inverted) boundary_.push_back({0, 0, 0, steps_per_tile, 1});
  return boundary_;
}

void Sweep::load(std::span<const WindingEdge> edges) {
  tracks_.assign(1, {.active = true});
  starts_.clear();
  events_.clear();
  boundary_.clear();
  index_.clear();
  crossings_ = steps_since_index_ = 0;
  last_entered_ = line_end;
  bottom_ = 0;
  for (const WindingEdge& edge : edges) {
    tracks_.push_back({.edge = edge, .slope = (edge.x_bottom - edge.x_top) / (edge.bottom - edge.top)});
    bottom_ = std::max(bottom_, edge.bottom);
  }

  // Edges mostly come in the order of their contours, and one that carries on from another can take over its place.
  const auto chain = [&](int upper, int lower) {
    Track &above = tracks_[upper], &below = tracks_[lower];
    if (above.edge.bottom != below.edge.top || above.edge.x_bottom != below.edge.x_top) return;
    if (above.sequel != none || below.is_sequel) return;
    above.sequel = lower;
    below.is_sequel = true;
  };
  const auto count = static_cast<int>(tracks_.size());
  for (int i = 2; i < count; ++i) {
    chain(i - 1, i);
    chain(i, i - 1);
  }
  for (int i = 1; i < count; ++i) {
    const Track& track = tracks_[i];
    if (!track.is_sequel) starts_.push_back({track.edge.top, i, track.position(track.edge.top)});
  }
  std::sort(starts_.begin(), starts_.end(),
            [](const Start& a, const Start& b) { return a.y != b.y ? a.y < b.y : a.x < b.x; });
}

inline void Sweep::schedule(const Event& event) {
  events_.push_back(event);
  std::push_heap(events_.begin(), events_.end());
}

inline void Sweep::link(int left, int right) {
  tracks_[left].next = right;
  tracks_[right].previous = left;
}

int Sweep::guess_edge_before(double x) {
  // Edges mostly start in pairs.
  const Track& last = tracks_[last_entered_];
  if (last.active && is_left_of(last_entered_, x) && is_right_of(last.next, x)) return last_entered_;

  // A new index costs no more than the walks that it shortens have cost.
  constexpr std::size_t short_walk = 32;
  if (steps_since_index_ > index_.size() + short_walk) {
    index_.clear();
    for (int edge = tracks_[line_end].next; edge != line_end; edge = tracks_[edge].next) index_.push_back(edge);
    steps_since_index_ = 0;
  }
  int before = line_end;
  for (std::size_t first = 0, end = index_.size(); first < end;) {
    const std::size_t middle = (first + end) / 2;
    int& edge = index_[middle];
    while (!tracks_[edge].active) edge = tracks_[edge].previous;
    if (is_left_of(edge, x)) {
      before = edge;
      first = middle + 1;
    } else {
      end = middle;
    }
  }
  return before;
}

/// The last edge in the line that is not right of x.
int Sweep::find_edge_before(double x) {
  int edge = guess_edge_before(x);
  for (; !is_right_of(tracks_[edge].next, x); ++steps_since_index_) edge = tracks_[edge].next;
  return edge;
}

inline void Sweep::activate(int edge, int previous, int next) {
  Track& track = tracks_[edge];
  track.active = true;
  link(previous, edge);
  link(edge, next);
  if (track.edge.bottom < bottom_) schedule({track.edge.bottom, edge, none});
}

void Sweep::enter(const Start& start) {
  const int previous = find_edge_before(start.x), next = tracks_[previous].next;
  activate(last_entered_ = start.edge, previous, next);
  disturb(start.edge);
  disturb(next);
}

void Sweep::leave(int edge) {
  Track& track = tracks_[edge];
  const int previous = track.previous, next = track.next, role = track.role;
  const bool was_disturbed = std::exchange(track.disturbed, false);
  change_role(track, 0);
  track.active = false;
  if (track.sequel == none) {
    link(previous, next);
    return disturb(next);
  }

  activate(track.previous = track.sequel, previous, next);
  Track& sequel = tracks_[track.sequel];
  if (was_disturbed || sequel.edge.winding != track.edge.winding) {
    disturb(track.sequel);
    return disturb(next);
  }
  // The contour simply carries on, so no winding number changes.
  sequel.winding_before = track.winding_before;
  change_role(sequel, role);
  foresee_crossing(previous, track.sequel);
  foresee_crossing(track.sequel, next);
}

void Sweep::cross(int edge, int neighbour) {
  // The event is stale if something has come between them since it was foreseen.
  if (!tracks_[edge].active || tracks_[edge].next != neighbour) return;
  const int previous = tracks_[edge].previous, next = tracks_[neighbour].next;
  link(previous, neighbour);
  link(neighbour, edge);
  link(edge, next);
  ++crossings_;
  disturb(neighbour);
  disturb(edge);
  disturb(next);
}

inline void Sweep::disturb(int edge) {
  if (edge == line_end || std::exchange(tracks_[edge].disturbed, true)) return;
  disturbed_.emplace_back(position(edge), edge);
}

void Sweep::settle() {
  // From left to right, or a change of winding would run on past the one that undoes it.
  std::sort(disturbed_.begin(), disturbed_.end(), [](const auto& a, const auto& b) { return a.first < b.first; });
  for (const auto& entry : disturbed_) {
    int edge = entry.second;
    if (!tracks_[edge].disturbed) continue;
    while (tracks_[tracks_[edge].previous].disturbed) edge = tracks_[edge].previous;
    renumber_from(edge);
  }
  disturbed_.clear();
}

void Sweep::renumber_from(int edge) {
  const Track& before = tracks_[tracks_[edge].previous];
  for (int winding = before.winding_before + before.edge.winding; edge != line_end; edge = tracks_[edge].next) {
    Track& track = tracks_[edge];
    if (std::exchange(track.disturbed, false)) {
      foresee_crossing(track.previous, edge);
    } else if (track.winding_before == winding) {
      return;
    } else {
      ++crossings_;  // A level line of the contour crosses it here.
    }
    track.winding_before = winding;
    winding += track.edge.winding;
    const int role = interior_.role(track.winding_before, winding);
    if (role != track.role) change_role(track, role);
  }
}

inline void Sweep::foresee_crossing(int edge, int neighbour) {
  // Well above the rounding error of a position, so that edges which coincide stay as they are.
  constexpr double slack = 1e-9;
  const Track &left = tracks_[edge], &right = tracks_[neighbour];
  const int last = std::min(left.edge.bottom, right.edge.bottom) - 1;
  if (last < now_) return;  // One of them is about to leave, or is the end of the line.
  const double gap = right.position(now_) - left.position(now_);
  const double last_gap = right.position(last) - left.position(last);
  if (gap < -slack) {
    schedule({now_, edge, neighbour});
  } else if (last_gap < -slack) {
    const double steps = std::ceil((last - now_) * std::max(gap, 0.0) / (gap - last_gap));
    schedule({std::clamp(now_ + static_cast<int>(steps), now_ + 1, last), edge, neighbour});
  }
}

inline void Sweep::change_role(Track& track, int role) {
  if (track.role != 0 && track.since < now_) {
    boundary_.push_back({track.edge.x_at(track.since), track.edge.x_at(now_), track.since, now_, track.role});
  }
  track.role = role;
  track.since = now_;
}

}  // namespace kiln::contour
