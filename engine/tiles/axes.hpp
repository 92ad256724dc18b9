#pragma once

#include <kiln/engine/interval.hpp>
#include <kiln/engine/region.hpp>

#include <array>

namespace kiln {

/// A size in pixels along x, y and z.
using Extent = std::array<std::int64_t, 3>;

inline Extent extent_of(const Region& region) { return {region.width, region.height, region.depth}; }

/// The number of pixels as a double, for estimates and limits. `Region::pixels` could overflow there.
inline double volume_of(const Region& region) {
  return region.empty() ? 0 : static_cast<double>(region.width) * region.height * region.depth;
}

}  // namespace kiln
