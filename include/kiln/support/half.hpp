#pragma once

// IEEE 754 binary16, for processors without instructions for it.

#include <bit>
#include <cmath>
#include <cstdint>

namespace kiln {

inline float half_to_float(std::uint16_t half) {
  const std::uint32_t shifted = (half & 0x7fffU) << 13U;
  const bool finite = (half & 0x7c00U) != 0x7c00U;
  // The two exponents' biases differ by 112; multiplying handles subnormal numbers too.
  const float size = finite ? std::bit_cast<float>(shifted) * 0x1p112f : std::bit_cast<float>(shifted | 0x7f800000U);
  return (half & 0x8000U) != 0 ? -size : size;
}

/// Rounds to nearest, ties to even.
inline std::uint16_t float_to_half(float value) {
  const unsigned sign = std::signbit(value) ? 0x8000U : 0;
  const float size = std::abs(value);
  if (std::isnan(value)) return sign | 0x7e00U;
  if (size >= 65520) return sign | 0x7c00U;
  if (size < 0x1p-14f) return sign | static_cast<unsigned>(std::lrint(size * 0x1p24f));
  const std::uint32_t bits = std::bit_cast<std::uint32_t>(size) - (112U << 23U);
  return sign | ((bits + 0xfffU + ((bits >> 13U) & 1U)) >> 13U);
}

}  // namespace kiln
