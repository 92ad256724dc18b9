#include "ops/regrid/fixed_point_map.hpp"

#include <kiln/engine/error.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::regrid {
namespace {

/// This is added to every place. It is above the rounding errors of the map, so that a place which is meant to lie on a
/// voxel, or halfway between two, never falls just short. It is too small to show in a fraction.
constexpr double tie_breaker = 0x1p-28;

/// The bits of a place, without its sign. The rest leave room for a kernel to go a few steps past the result.
constexpr int place_bits = 60;

/// One coordinate of the places, as a function of the offset from the result's first voxel.
struct Coordinate {
  double start = 0;
  io::Vector3 steps{};
  /// The greatest offset along each axis.
  io::Vector3 last{};

  double change_along(std::size_t axis) const { return std::abs(steps[axis]) * last[axis]; }
  double largest() const { return std::abs(start) + change_along(0) + change_along(1) + change_along(2); }

  /// Whether it follows just one of the result's axes, so that whole faces of the two grids are parallel.
  bool is_aligned() const {
    return std::ranges::count_if(std::array{0, 1, 2}, [&](int axis) { return change_along(axis) > border_slack; }) <= 1;
  }

  bool is_always_whole() const {
    const auto rest = [](double value) { return value - std::round(value); };
    return Coordinate{rest(start), {rest(steps[0]), rest(steps[1]), rest(steps[2])}, last}.largest() < tie_breaker / 4;
  }
};

Coordinate coordinate_along(std::size_t axis, const io::Affine& to_source, const Axes& result, const Axes& input) {
  Coordinate coordinate{.start = to_source[4 * axis + 3] - (static_cast<double>(input[axis].start) + 0.5)};
  for (std::size_t along = 0; along < 3; ++along) {
    const double step = to_source[4 * axis + along];
    coordinate.start += step * (static_cast<double>(result[along].start) + 0.5);
    coordinate.last[along] = static_cast<double>(result[along].length - 1);
    coordinate.steps[along] = result[along].length > 1 ? step : 0;
  }
  return coordinate;
}

}  // namespace

FixedPointMap::FixedPointMap(const io::Affine& to_source, const Region& result, const Region& input, double shift)
    : corner{result.x, result.y, result.z} {
  const Axes sides = axes_of(input);
  std::array<Coordinate, 3> coordinates;
  double largest = 1;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    coordinates[axis] = coordinate_along(axis, to_source, axes_of(result), sides);
    if (!(coordinates[axis].largest() < 2.0 * Region::limit)) {
      throw Error("the result lies more than 2^31 voxels away from the input");
    }
    largest = std::max({largest, coordinates[axis].largest() + 1, static_cast<double>(sides[axis].length)});
  }
  fraction_bits = place_bits - (std::ilogb(largest) + 1);

  const auto fixed = [&](double value) { return std::llround(std::ldexp(value, fraction_bits)); };
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const Coordinate& coordinate = coordinates[axis];
    start[axis] = fixed(coordinate.start + shift + tie_breaker);
    for (std::size_t along = 0; along < 3; ++along) steps[along][axis] = fixed(coordinate.steps[along]);
    // An oblique face loses only single voxels to a rounding error, so it is held to the rule.
    const double slack = coordinate.is_aligned() ? border_slack : 2 * tie_breaker;
    least[axis] = fixed(shift - slack);
    span[axis] = fixed(static_cast<double>(sides[axis].length - 1) + 2 * slack);
  }
  is_between_slices = input.depth > 1 && !coordinates[2].is_always_whole();
}

FixedPointMap::Place FixedPointMap::at(std::int64_t x, std::int64_t y, std::int64_t z) const {
  Place place = start;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    place[axis] +=
        (x - corner[0]) * steps[0][axis] + (y - corner[1]) * steps[1][axis] + (z - corner[2]) * steps[2][axis];
  }
  return place;
}

Axes FixedPointMap::reach_of(const Region& part) const {
  const Place first = at(part.x, part.y, part.z);
  const Axes sides = axes_of(part);
  Axes reach;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    std::int64_t low = first[axis], high = first[axis];
    for (std::size_t along = 0; along < 3; ++along) {
      const std::int64_t change = steps[along][axis] * (sides[along].length - 1);
      (change < 0 ? low : high) += change;
    }
    reach[axis] = Interval::between(whole(low), whole(high) + 1);
  }
  return reach;
}

Axes FixedPointMap::reach_inside() const {
  Axes reach;
  for (std::size_t axis = 0; axis < 3; ++axis) {
    reach[axis] = Interval::between(whole(least[axis]), whole(least[axis] + span[axis]) + 1);
  }
  return reach;
}

}  // namespace kiln::regrid
