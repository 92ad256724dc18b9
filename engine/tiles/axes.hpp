#pragma once

#include <kiln/engine/interval.hpp>
#include <kiln/engine/region.hpp>

#include <array>

namespace kiln {

/// A size in pixels along x, y and z.
using Extent = std::array<std::int64_t, 3>;

inline Extent extent_of(const Region& region) { return {region.width, region.height, region.depth}; }

inline bool has_uncut_axis(const std::array<bool, 3>& uncut) { return uncut[0] || uncut[1] || uncut[2]; }

/// A region, grown to cover all of `bounds` along the axes that are set.
inline Region whole_along(const std::array<bool, 3>& along, const Region& region, const Region& bounds) {
  if (region.empty()) return region;
  Axes axes = axes_of(region);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (along.at(axis)) axes.at(axis) = axes_of(bounds).at(axis);
  }
  return region_of(axes);
}

/// The number of pixels as a double, for estimates and limits. `Region::pixels` could overflow there.
inline double volume_of(const Region& region) {
  return region.empty() ? 0 : static_cast<double>(region.width) * region.height * region.depth;
}

}  // namespace kiln
