#pragma once

#include "ops/vector/raster/drawing.hpp"
#include "ops/vector/raster/edges.hpp"

#include <cstddef>
#include <optional>
#include <queue>
#include <set>
#include <span>
#include <utility>
#include <vector>

namespace kiln::contour {

/// Finds the true boundary of what some edges enclose, however they cross and overlap.
///
/// A level line moves down a band, and keeps the edges that it meets in order. An edge is part of the boundary while
/// the inside lies on just one of its sides. Whatever the order, those parts close up, so a rounding error that swaps
/// two edges costs only the sliver between them.
class Sweep {
public:
  /// The edges around the interior, which give it a winding number of 1 and the rest 0; they last until the next call.
  /// Gives up if there are more than about `most_crossings`. No edge may lie left of x = 0.
  std::optional<std::span<const BandEdge>> boundary(std::span<const BandEdge> edges, Interior interior,
                                                    std::size_t most_crossings);

private:
  static constexpr int none = -1;

  /// A place along the line. Two edges that cross trade places, and the tree is none the wiser.
  struct Place {
    mutable int edge;
  };
  /// Places are all equal to each other, which makes a new one go exactly where it is hinted.
  struct ByPosition {
    using is_transparent = void;
    const Sweep* sweep;
    bool operator()(Place /*a*/, Place /*b*/) const { return false; }
    bool operator()(Place place, double x) const { return sweep->position(place.edge) < x; }
    bool operator()(double x, Place place) const { return x < sweep->position(place.edge); }
  };
  using Line = std::multiset<Place, ByPosition>;

  struct Track {
    BandEdge edge;
    double slope = 0;
    /// The edge that carries on from its lower end.
    int sequel = none;
    Line::iterator place;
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

  void load(std::span<const BandEdge> edges);
  void enter(const Start& start);
  void activate(int edge, Line::iterator place);
  void leave(int edge);
  void cross(int edge, int neighbour);
  void disturb(Line::iterator place);
  void settle();
  void renumber_from(Line::iterator place);
  void foresee_crossing(int edge, int neighbour);
  void change_role(Track& track, int role);

  Interior interior_;
  int now_ = 0, bottom_ = 0;
  std::size_t crossings_ = 0;
  std::vector<Track> tracks_;
  std::vector<Start> starts_;
  std::priority_queue<Event> events_;
  Line line_{ByPosition{this}};
  std::vector<std::pair<double, int>> disturbed_;
  std::vector<BandEdge> boundary_;
};

}  // namespace kiln::contour
