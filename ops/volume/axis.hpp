#pragma once

#include <kiln/engine/interval.hpp>
#include <kiln/engine/region.hpp>

#include <cstdint>

namespace kiln::volume {

enum class Axis : std::uint8_t { x, y, z };

/// The `choices` of a parameter that picks an Axis.
inline constexpr const char* axis_choices = "x y z";

inline Interval interval_of(const Region& region, Axis axis) { return axes_of(region)[static_cast<std::size_t>(axis)]; }

inline Region with_interval(const Region& region, Axis axis, Interval interval) {
  Axes axes = axes_of(region);
  axes[static_cast<std::size_t>(axis)] = interval;
  return region_of(axes);
}

}  // namespace kiln::volume
