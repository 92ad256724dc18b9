#pragma once

#include <kiln/engine/region.hpp>

#include <array>
#include <cstdint>

namespace kiln {

/// Consecutive coordinates along one axis. Like a Region, it is a start and a length.
template <class Integer>
struct BasicInterval {
  Integer start = 0, length = 0;

  /// The interval from `start` up to, but not including, `end`.
  static constexpr BasicInterval between(Integer start, Integer end) { return {start, end - start}; }

  /// One past the last coordinate.
  constexpr Integer end() const { return start + length; }
  constexpr Integer last() const { return end() - 1; }
};

using Interval = BasicInterval<std::int64_t>;

/// Division that rounds up, for positive numbers.
constexpr std::int64_t divide_up(std::int64_t whole, std::int64_t part) { return (whole + part - 1) / part; }

/// A region as an interval on each axis, for code that treats x, y and z alike.
using Axes = std::array<Interval, 3>;

constexpr Axes axes_of(const Region& r) { return {{{r.x, r.width}, {r.y, r.height}, {r.z, r.depth}}}; }

constexpr Region region_of(const Axes& a) {
  return {a[0].start, a[1].start, a[2].start, a[0].length, a[1].length, a[2].length};
}

}  // namespace kiln
