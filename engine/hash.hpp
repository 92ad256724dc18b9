#pragma once

#include <cstdint>
#include <functional>
#include <string_view>

namespace kiln {

/// Mixes a value into a 64-bit hash. The caches trust such hashes: equal ones are taken to come from equal values.
inline std::uint64_t hashed(std::uint64_t key, std::uint64_t more) {
  // SplitMix64's finaliser, on each in turn so that their order counts.
  const auto scrambled = [](std::uint64_t bits) {
    bits = (bits ^ bits >> 30U) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27U) * 0x94d049bb133111ebU;
    return bits ^ bits >> 31U;
  };
  return scrambled(scrambled(key + 0x9e3779b97f4a7c15U) ^ more);
}

inline std::uint64_t hashed(std::uint64_t key, std::string_view more) {
  return hashed(key, std::hash<std::string_view>{}(more));
}

}  // namespace kiln
