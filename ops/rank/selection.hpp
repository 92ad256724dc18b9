#pragma once

#include "ops/rank/neighbourhood.hpp"

namespace kiln::rank {

/// Which value of a neighbourhood to pick: the least for which those that are not above it have this share of the
/// whole weight, and some weight. NaN is above all else. With no weight at all the result is 0.
struct Selection {
  /// `alpha_share` is used only when the colours are weighted.
  double share = 0.5, alpha_share = 0.5;
  /// Every value is first clamped to 0..1 and rounded to 8 bits.
  bool in_bytes = false;
  /// A colour weighs its alpha times this, rounded. With 0, and in alpha itself, each value weighs 1.
  int opaque_weight = 0;
  /// The result is clamped and rounded as for `in_bytes`, unless it is a colour above white.
  bool rounds_result = false;

  bool is_weighted() const { return opaque_weight > 0; }
};

/// A share as kernels take it, which is in units of 2^-63.
inline std::uint64_t fixed_point(double share) { return static_cast<std::uint64_t>(share * 0x1p63); }

/// The first pixel of a region, as an `int4` for a kernel.
inline std::array<int, 4> corner_of(const Region& region) {
  return {static_cast<int>(region.x), static_cast<int>(region.y), static_cast<int>(region.z), 0};
}

/// How many parts it takes to cover a length.
inline int parts_of(std::int64_t length, std::int64_t part) { return static_cast<int>(divide_up(length, part)); }

}  // namespace kiln::rank
