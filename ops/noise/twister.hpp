#pragma once

#include <cassert>
#include <cstdint>
#include <random>

namespace kiln {

/// The Mersenne Twister, for the small tables that ops fill on the host from a seed.
///
/// The distributions of <random> differ between standard libraries. These do not, and they give GEGL's tables.
class Twister {
public:
  explicit Twister(std::uint32_t seed) : engine_(seed) {}

  /// The next 32 random bits.
  std::uint32_t draw() { return static_cast<std::uint32_t>(engine_()); }

  /// A number from `low` to `high`. It takes two draws.
  double real(double low = 0, double high = 1) {
    const double fine = draw() * 0x1p-32;
    return low + (high - low) * ((fine + draw()) * 0x1p-32);
  }

  /// A whole number below `count`, which must be positive. All are equally likely, so it may take more than one draw.
  std::uint32_t index(std::uint32_t count) {
    assert(count > 0);
    const std::uint64_t end_of_whole_cycles = (std::uint64_t{1} << 32U) / count * count;
    std::uint32_t bits = draw();
    while (bits >= end_of_whole_cycles) bits = draw();
    return bits % count;
  }

private:
  std::mt19937 engine_;
};

}  // namespace kiln
