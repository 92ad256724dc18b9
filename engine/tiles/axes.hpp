#pragma once

#include "engine/divide_up.hpp"

#include <kiln/engine/region.hpp>

#include <array>

namespace kiln {

/// A region's extent along one axis.
struct Interval {
  std::int64_t start = 0, length = 0;

  std::int64_t end() const { return start + length; }
};

/// A region by axis, for code that treats x, y and z alike.
using Axes = std::array<Interval, 3>;

inline Axes axes_of(const Region& r) { return {{{r.x, r.width}, {r.y, r.height}, {r.z, r.depth}}}; }

inline Region region_of(const Axes& a) {
  return {a[0].start, a[1].start, a[2].start, a[0].length, a[1].length, a[2].length};
}

/// Pixels along x, y and z.
using Extent = std::array<std::int64_t, 3>;

inline Extent extent_of(const Region& region) { return {region.width, region.height, region.depth}; }

/// `Region::pixels` for estimates and limits, where a region may have more than 64 bits can count.
inline double volume_of(const Region& region) {
  return region.empty() ? 0 : static_cast<double>(region.width) * region.height * region.depth;
}

}  // namespace kiln
