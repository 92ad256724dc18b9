// Each edge has a higher winding number on one side than on the other. For an edge that runs down, that is the side
// of greater x. This file keeps track of the lower of the two numbers.

#include "ops/vector/raster/tracer.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace kiln::contour {
namespace {

/// With more chains than this, a sweep is quicker than testing all pairs of them.
constexpr std::size_t most_chains = 48;

int place_around_tile(Side side, TilePoint point) {
  const int from_corner = point.x + point.y;
  return side == Side::top || side == Side::right ? from_corner : 4 * steps_per_tile - from_corner;
}

/// Positive if a point lies on the side of an edge that has the higher winding number. It grows with the distance.
std::int64_t offset_from(TilePoint from, TilePoint to, TilePoint point) {
  return std::int64_t{point.x - from.x} * (to.y - from.y) - std::int64_t{point.y - from.y} * (to.x - from.x);
}

bool on_one_side(std::int64_t offset, std::int64_t other) {
  return static_cast<double>(offset) * static_cast<double>(other) > 0;
}

void add_boundary_edge(TilePoint from, TilePoint to, int role, std::vector<TileEdge>& boundary) {
  if (role == 0 || from.y == to.y) return;
  if (role < 0) std::swap(from, to);
  const float slope = static_cast<float>(to.x - from.x) / static_cast<float>(to.y - from.y);
  boundary.push_back({in_pixels(from.x), slope, in_pixels(from.y), in_pixels(to.y)});
}

}  // namespace

bool Tracer::trace(const TileContours& tile, Interior interior, std::vector<TileEdge>& boundary) {
  if (!find_ends(tile) || !find_chains(tile) || !find_crossings(tile.points)) return false;
  side_heights_.clear();
  for (std::size_t i = 0; i < tile.strands.size(); ++i) add_strand(tile, i, interior, boundary);
  add_side(interior.holds(tile.backdrop), boundary);
  return true;
}

inline bool Tracer::find_ends(const TileContours& tile) {
  if (tile.strands.size() > most_chains) return false;
  ends_.clear();
  for (const Strand& strand : tile.strands) {
    if (strand.entry == Side::none) return false;
    const Ends ends{place_around_tile(strand.entry, tile.points[strand.first_point]),
                    place_around_tile(strand.exit, tile.points[strand.last_point])};
    for (const Ends& other : ends_) {
      if (ends.entry == other.entry || ends.entry == other.exit || ends.exit == other.entry) return false;
    }
    ends_.push_back(ends);
  }
  return true;
}

inline bool Tracer::find_chains(const TileContours& tile) {
  chains_.clear();
  for (const Strand& strand : tile.strands) {
    const auto end = static_cast<int>(strand.last_point);
    for (int first = static_cast<int>(strand.first_point), last = first; first < end; first = last) {
      int least_x = tile.points[first].x, most_x = least_x;
      std::int64_t drop = 0;
      for (; last < end; ++last) {
        const TilePoint next = tile.points[last + 1];
        const int step_down = next.y - tile.points[last].y;
        if (drop * step_down < 0) break;
        drop += step_down;
        least_x = std::min(least_x, next.x);
        most_x = std::max(most_x, next.x);
      }
      if (chains_.size() == most_chains) return false;
      const bool up = drop < 0;
      const int top = up ? last : first, bottom = up ? first : last;
      chains_.push_back({top, bottom, up ? -1 : 1, {least_x, tile.points[top].y}, {most_x, tile.points[bottom].y}});
    }
  }
  return true;
}

inline bool Tracer::find_crossings(std::span<const TilePoint> points) {
  crossings_.clear();
  for (auto one = chains_.begin(); one != chains_.end(); ++one) {
    for (auto other = chains_.begin(); other != one; ++other) {
      const int gap = std::max({one->low.x - other->high.x, other->low.x - one->high.x, one->low.y - other->high.y,
                                other->low.y - one->high.y});
      if (gap <= 0 && !cross_chains(points, *one, *other)) return false;
    }
  }
  std::sort(crossings_.begin(), crossings_.end(), [](const Crossing& a, const Crossing& b) {
    return a.edge != b.edge ? a.edge < b.edge : a.share_of_edge < b.share_of_edge;
  });
  return true;
}

/// Goes down both chains together, and tests the edges that share a height.
inline bool Tracer::cross_chains(std::span<const TilePoint> points, const Chain& one, const Chain& other) {
  int first_beside = other.top;
  for (int i = one.top; i != one.bottom; i += one.step) {
    const TilePoint top = points[i], bottom = points[i + one.step];
    while (points[first_beside + other.step].y < top.y) {
      if ((first_beside += other.step) == other.bottom) return true;
    }
    for (int j = first_beside; j != other.bottom && points[j].y <= bottom.y; j += other.step) {
      if (on_one_side(offset_from(top, bottom, points[j]), offset_from(top, bottom, points[j + other.step]))) continue;
      const int edge = std::min(i, i + one.step), other_edge = std::min(j, j + other.step);
      const bool follow_each_other = std::abs(edge - other_edge) == 1;
      if (!follow_each_other && !cross_edges(points, edge, other_edge)) return false;
    }
  }
  return true;
}

/// The other edge is known to reach the line of the first.
bool Tracer::cross_edges(std::span<const TilePoint> points, std::uint32_t one, std::uint32_t other) {
  const TilePoint a = points[one], b = points[one + 1], c = points[other], d = points[other + 1];
  const std::int64_t a_offset = offset_from(c, d, a), b_offset = offset_from(c, d, b);
  if (on_one_side(a_offset, b_offset)) return true;
  const std::int64_t c_offset = offset_from(a, b, c), d_offset = offset_from(a, b, d);
  if (a_offset == 0 || b_offset == 0 || c_offset == 0 || d_offset == 0) return false;

  const double share = static_cast<double>(a_offset) / static_cast<double>(a_offset - b_offset);
  const double other_share = static_cast<double>(c_offset) / static_cast<double>(c_offset - d_offset);
  const TilePoint at{a.x + static_cast<int>(std::lrint(share * (b.x - a.x))),
                     a.y + static_cast<int>(std::lrint(share * (b.y - a.y)))};
  crossings_.push_back({one, b_offset > 0 ? 1 : -1, share, at});
  crossings_.push_back({other, d_offset > 0 ? 1 : -1, other_share, at});
  return true;
}

inline void Tracer::add_strand(const TileContours& tile, std::size_t index, Interior interior,
                               std::vector<TileEdge>& boundary) {
  // On the way clockwise from the corner to this strand, each entry adds 1 and each exit takes 1 away.
  int winding = tile.backdrop;
  const int place = ends_[index].entry;
  for (const Ends& ends : ends_) winding += (ends.entry < place ? 1 : 0) - (ends.exit < place ? 1 : 0);
  int role = interior.role(winding, winding + 1);

  const Strand strand = tile.strands[index];
  TilePoint from = tile.points[strand.first_point];
  if (strand.entry == Side::left && role != 0) side_heights_.push_back(from.y);
  auto crossing = std::ranges::lower_bound(crossings_, strand.first_point, {}, &Crossing::edge);
  for (std::uint32_t edge = strand.first_point; edge < strand.last_point; ++edge) {
    for (; crossing != crossings_.end() && crossing->edge == edge; ++crossing) {
      add_boundary_edge(std::exchange(from, crossing->at), crossing->at, role, boundary);
      winding += crossing->change;
      role = interior.role(winding, winding + 1);
    }
    const TilePoint to = tile.points[edge + 1];
    add_boundary_edge(std::exchange(from, to), to, role, boundary);
  }
  if (strand.exit == Side::left && role != 0) side_heights_.push_back(from.y);
}

inline void Tracer::add_side(bool inside_at_top, std::vector<TileEdge>& boundary) {
  if (side_heights_.size() > 1) std::sort(side_heights_.begin(), side_heights_.end());
  side_heights_.push_back(steps_per_tile);
  bool inside = inside_at_top;
  int top = 0;
  for (const int bottom : side_heights_) {
    if (inside && top < bottom) boundary.push_back({0, 0, in_pixels(top), in_pixels(bottom)});
    inside = !inside;
    top = bottom;
  }
}

}  // namespace kiln::contour
