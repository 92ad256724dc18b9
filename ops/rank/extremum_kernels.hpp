#pragma once

// What the ops that launch kernels/extremum.cl share.

#include "ops/rank/extremum.hpp"

#include <bit>

namespace kiln::rank {

/// The Box of kernels/images.cl.
inline std::array<std::int32_t, 6> box_of(const Region& region) {
  std::array<std::int32_t, 6> box{};
  std::ranges::copy(std::array{region.x, region.y, region.z, region.width, region.height, region.depth}, box.begin());
  return box;
}

/// The size of a pixel in a kernel, where a float3 takes the room of a float4.
inline std::size_t vector_bytes(const Format& format) {
  return sizeof(float) * std::bit_ceil<unsigned>(format.channels());
}

/// The kernels' argument `greatest`.
inline std::int32_t is_greatest(Extreme extreme) { return extreme == Extreme::greatest ? 1 : 0; }

}  // namespace kiln::rank
