#pragma once

#include <algorithm>
#include <cstdint>
#include <random>
#include <vector>

namespace kiln::test {

/// GEGL's generator for seed 0, straight from its definition.
inline std::uint32_t reference_number(std::int64_t x, std::int64_t y, std::uint32_t n) {
  static const auto table = [] {
    std::vector<std::uint32_t> numbers(45303);
    std::generate(numbers.begin(), numbers.end(), std::mt19937{42});
    return numbers;
  }();
  const std::uint64_t a = 10369, b = 12041, c = 10159;
  const std::uint64_t h =
      103423 * (x + 101359 * static_cast<std::uint64_t>(y + 101111LL * static_cast<std::int32_t>(n)));
  return table[h % a] ^ table[a + h % b] ^ table[a + b + h % c];
}

inline float reference_fraction(std::int64_t x, std::int64_t y, std::uint32_t n) {
  return static_cast<float>(reference_number(x, y, n) % 65536) / 65535;
}

}  // namespace kiln::test
