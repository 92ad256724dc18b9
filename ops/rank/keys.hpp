#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <limits>

namespace kiln::rank {

/// An integer that orders as the float does, with NaN last.
inline std::int32_t key_of(float value) {
  constexpr std::int32_t magnitude = std::numeric_limits<std::int32_t>::max(), infinity = 0x7f800000;
  const auto bits = std::bit_cast<std::int32_t>(value);
  // A mask, because the compiler does not vectorise the loops around a branch here.
  const std::int32_t is_nan = (infinity - (bits & magnitude)) >> 31;
  return ((bits ^ ((bits >> 31) & magnitude)) & ~is_nan) | (magnitude & is_nan);
}

inline float value_of(std::int32_t key) {
  return std::bit_cast<float>(key ^ ((key >> 31) & std::numeric_limits<std::int32_t>::max()));
}

/// The nearest of `top` equal steps from 0 to 1. It clamps the key, because a loop that does so vectorises.
inline std::int32_t level_of(float value, int top) {
  const auto clamped = std::bit_cast<float>(std::min(std::max(key_of(value), 0), key_of(1)));
  return static_cast<std::int32_t>(clamped * static_cast<float>(top) + 0.5f);  // NOLINT(bugprone-incorrect-roundings)
}

/// Whether a colour is above white by more than half a level of 8 bits. NaN counts too, since it is above all else.
inline bool is_highlight(float value) { return !(value < 1.002f); }

/// The weight that a selection must reach.
inline std::int32_t target_of(double share, std::int32_t total) {
  const double exact = share * total;
  const auto whole = static_cast<std::int32_t>(exact);
  return std::max(whole + (whole < exact ? 1 : 0), 1);
}

}  // namespace kiln::rank
