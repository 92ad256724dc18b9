#pragma once

#include <kiln/engine/export.hpp>

#include <algorithm>
#include <cstdint>
#include <string>

namespace kiln {

/// A box of pixels in absolute coordinates, y down. A picture is a volume of depth 1.
struct Region {
  /// No pixel lies farther from the origin, so that kernels can count in 32 bits.
  static constexpr std::int64_t limit = (std::int64_t{1} << 30) - 1;

  std::int64_t x = 0, y = 0, z = 0;
  std::int64_t width = 0, height = 0, depth = 1;

  /// The bounds of a picture without edges, such as a flat colour.
  static constexpr Region plane() { return {-limit, -limit, 0, 2 * limit, 2 * limit, 1}; }
  /// Every pixel that can exist.
  static constexpr Region everywhere() { return {-limit, -limit, -limit, 2 * limit, 2 * limit, 2 * limit}; }

  /// One past the last column, row and slice.
  constexpr std::int64_t right() const { return x + width; }
  constexpr std::int64_t bottom() const { return y + height; }
  constexpr std::int64_t back() const { return z + depth; }

  constexpr bool empty() const { return width <= 0 || height <= 0 || depth <= 0; }
  /// For a region that is bounded.
  constexpr std::int64_t pixels() const { return empty() ? 0 : width * height * depth; }

  /// False when a side reaches the limit, which stands for infinity.
  constexpr bool bounded() const {
    return std::min({x, y, z}) > -limit && std::max({right(), bottom(), back()}) < limit;
  }

  /// Any region contains an empty one.
  constexpr bool contains(const Region& other) const {
    return other.empty() || (x <= other.x && y <= other.y && z <= other.z && other.right() <= right() &&
                             other.bottom() <= bottom() && other.back() <= back());
  }

  /// With a margin on both sides of each axis.
  constexpr Region grown(std::int64_t dx, std::int64_t dy, std::int64_t dz = 0) const {
    return {x - dx, y - dy, z - dz, width + 2 * dx, height + 2 * dy, depth + 2 * dz};
  }

  friend constexpr bool operator==(const Region&, const Region&) = default;
};

/// The pixels in both; `Region{}` when there are none.
constexpr Region intersection(const Region& a, const Region& b) {
  Region both{std::max(a.x, b.x), std::max(a.y, b.y), std::max(a.z, b.z)};
  both.width = std::min(a.right(), b.right()) - both.x;
  both.height = std::min(a.bottom(), b.bottom()) - both.y;
  both.depth = std::min(a.back(), b.back()) - both.z;
  return both.empty() ? Region{} : both;
}

/// The smallest region that contains both.
constexpr Region enclosing(const Region& a, const Region& b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  Region either{std::min(a.x, b.x), std::min(a.y, b.y), std::min(a.z, b.z)};
  either.width = std::max(a.right(), b.right()) - either.x;
  either.height = std::max(a.bottom(), b.bottom()) - either.y;
  either.depth = std::max(a.back(), b.back()) - either.z;
  return either;
}

/// As "640x480", "64x64x93 at 8,0,2" or "unbounded".
KILN_API std::string to_string(const Region& region);

}  // namespace kiln
