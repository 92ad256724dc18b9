#pragma once

#include "ops/vector/raster/drawing.hpp"
#include "ops/vector/raster/edges.hpp"

#include <cstddef>
#include <optional>
#include <span>
#include <utility>
#include <vector>

namespace kiln::contour {

/// Finds the true boundary of what some edges enclose, however they cross and overlap.
///
/// A level line moves down a tile, and keeps the edges that it meets in order. An edge is part of the boundary while
/// the inside lies on just one of its sides. Whatever the order, those parts close up, so a rounding error that swaps
/// two edges costs only the sliver between them.
class Sweep {
public:
  /// The edges around the interior, which give it a winding number of 1 and the rest 0; they last until the next call.
  /// Gives up if there are more than about `most_crossings`. No edge may lie left of x = 0.
  std::optional<std::span<const WindingEdge>> boundary(std::span<const WindingEdge> edges, Interior interior,
                                                       std::size_t most_crossings);

private:
  /// The first track stands for both ends of the line, which is a ring.
  static constexpr int line_end = 0, none = -1;

  struct Track {
    WindingEdge edge;
    double slope = 0;
    /// The edge that carries on from its lower end.
    int sequel = none;
    /// Its neighbours in the line. Once it has left the line, `previous` leads to the place where it was.
    int previous = line_end, next = line_end;
    int winding_before = 0;
    /// The winding that it has had as a part of the boundary (1, -1 or 0), and from which height.
    int role = 0, since = 0;
    bool is_sequel = false, active = false;
    /// It has a new neighbour on its left.
    bool disturbed = false;

    /// Edges are ordered by where they are halfway through a step.
    double position(int step) const { return edge.x_top + (step - edge.top + 0.5) * slope; }
  };

  struct Start {
    int y, edge;
    double x;
  };
  /// An edge ends, or crosses its neighbour on the right.
  struct Event {
    int y, edge, neighbour;
    bool operator<(const Event& other) const { return y > other.y; }
  };

  double position(int edge) const { return tracks_[edge].position(now_); }

  void load(std::span<const WindingEdge> edges);
  void schedule(const Event& event);
  void link(int left, int right);
  bool is_left_of(int edge, double x) const { return edge == line_end || position(edge) <= x; }
  bool is_right_of(int edge, double x) const { return edge == line_end || position(edge) > x; }
  /// An edge that is not right of x, and is mostly close to it.
  int guess_edge_before(double x);
  int find_edge_before(double x);
  void activate(int edge, int previous, int next);
  void enter(const Start& start);
  void leave(int edge);
  void cross(int edge, int neighbour);
  void disturb(int edge);
  void settle();
  void renumber_from(int edge);
  void foresee_crossing(int edge, int neighbour);
  void change_role(Track& track, int role);

  Interior interior_;
  int now_ = 0, bottom_ = 0;
  std::size_t crossings_ = 0;
  std::vector<Track> tracks_;
  std::vector<Start> starts_;
  /// A heap, with the highest event on top.
  std::vector<Event> events_;
  std::vector<std::pair<double, int>> disturbed_;
  std::vector<WindingEdge> boundary_;

  /// The line as it was a while ago. A binary search in it comes close to any place, and a walk does the rest.
  std::vector<int> index_;
  std::size_t steps_since_index_ = 0;
  int last_entered_ = line_end;
};

}  // namespace kiln::contour
