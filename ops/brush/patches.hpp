#pragma once

#include <kiln/engine/region.hpp>

#include <array>
#include <cstdint>
#include <vector>

namespace kiln::brush {

/// A quadrilateral with its corners at whole numbers, in the form in which both devices paint it.
struct Patch {
  /// Its first corner.
  std::int32_t origin_x, origin_y;
  /// The pixel whose colour it has.
  std::int32_t source_x, source_y;
  /// The gradient of its strength, which rises from 0 to 1 along the first side.
  float fade_x, fade_y;
  /// The corners, from the origin.
  std::array<float, 4> x, y;
  /// How many quarters of a pixel the side that starts at each corner moves right in one row.
  std::array<float, 4> slope;

  /// The pixels that it may touch.
  Region box(std::int64_t z = 0) const;
};

/// Randomly turned patches that are nearly square, one near each node of a grid, and piled up in a random order.
class PatchPile {
public:
  /// `size` is the usual length of a side. Throws Error if the patches would take too much memory.
  PatchPile(const Region& bounds, double spacing, double size, std::uint32_t seed);

  /// No pixel that a patch touches lies farther from its source along an axis.
  std::int64_t reach() const { return reach_; }

  /// Those that may touch a part of the bounds, lowest first.
  std::vector<Patch> patches_in(const Region& region) const;

private:
  /// A patch in little memory, with coordinates from the corner of the bounds.
  struct Placement {
    /// Its place in the pile.
    std::uint32_t level;
    std::int32_t centre_x, centre_y;
    /// From the centre to the first two corners. The other two lie opposite.
    std::array<std::int16_t, 2> x, y;
  };

  Patch patch_of(const Placement& placement) const;

  Region bounds_;
  double spacing_;
  std::int64_t reach_, columns_ = 0, rows_ = 0;
  /// One for each node, by rows.
  std::vector<Placement> placements_;
};

}  // namespace kiln::brush
