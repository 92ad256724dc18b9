#pragma once

#include <kiln/engine/region.hpp>

#include <cstdint>

namespace kiln::volume {

enum class Axis : std::uint8_t { x, y, z };

/// The `choices` of a parameter that picks an Axis.
inline constexpr const char* axis_choices = "x y z";

/// The coordinates that a region covers along one axis.
struct Extent {
  std::int64_t start = 0, size = 0;

  std::int64_t end() const { return start + size; }
};

inline Extent extent_of(const Region& region, Axis axis) {
  if (axis == Axis::x) return {region.x, region.width};
  if (axis == Axis::y) return {region.y, region.height};
  return {region.z, region.depth};
}

inline Region with_extent(const Region& region, Axis axis, Extent extent) {
  if (axis == Axis::x) return {extent.start, region.y, region.z, extent.size, region.height, region.depth};
  if (axis == Axis::y) return {region.x, extent.start, region.z, region.width, extent.size, region.depth};
  return {region.x, region.y, extent.start, region.width, region.height, extent.size};
}

}  // namespace kiln::volume
