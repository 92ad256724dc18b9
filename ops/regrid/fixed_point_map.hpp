#pragma once

#include "formats/volume/affine.hpp"

#include <kiln/engine/interval.hpp>

#include <array>
#include <cstdint>

namespace kiln::regrid {

/// Headers hold floats, so a face of the result that is meant to lie on a face of the input may miss it. Up to this
/// many voxels outside, it counts as inside.
inline constexpr double border_slack = 1e-3;

/// An affine map from the voxels of a result to places in the input, in 64-bit integers. Those need no doubles, and
/// their sums are exact, so a place is the same on every device and in whatever order it is reached.
///
/// A place counts from the centre of the input's first voxel. The binary point lies as far left as the largest allows.
struct FixedPointMap {
  /// Along x, y and z. The fourth number only fills a kernel's `long4`.
  using Place = std::array<std::int64_t, 4>;

  /// `to_source` is in coordinates where voxel 0 spans 0 to 1. `shift` is added to every place, and to the limits of
  /// what is inside. Throws Error if a place is too far away.
  FixedPointMap(const io::Affine& to_source, const Region& result, const Region& input, double shift);

  /// The place of a voxel of the result.
  Place at(std::int64_t x, std::int64_t y, std::int64_t z) const;

  /// Whether a place lies between the centres of the input's outermost voxels.
  bool is_inside(const Place& place) const {
    const auto along = [&](std::size_t axis) {
      return static_cast<std::uint64_t>(place[axis] - least[axis]) <= static_cast<std::uint64_t>(span[axis]);
    };
    return along(0) && along(1) && along(2);
  }

  /// The voxel at or before a coordinate of a place, and how far past it the place is.
  std::int64_t whole(std::int64_t coordinate) const { return coordinate >> fraction_bits; }
  float fraction(std::int64_t coordinate) const {
    constexpr int float_bits = 24, scale = 1 << float_bits;
    return static_cast<float>((coordinate >> (fraction_bits - float_bits)) & (scale - 1)) / scale;
  }

  /// Along each axis, the range of `whole` over a part of the result, and over all the places that are inside.
  Axes reach_of(const Region& part) const;
  Axes reach_inside() const;

  int fraction_bits = 0;
  /// The result's first voxel, its place, and how far a step along each of the result's axes moves that.
  std::array<std::int64_t, 3> corner{};
  Place start{};
  std::array<Place, 3> steps{};
  /// The places that are inside reach from `least` to `least + span`.
  Place least{}, span{};
  /// Whether any place that is inside may lie between two slices.
  bool is_between_slices = false;
};

}  // namespace kiln::regrid
