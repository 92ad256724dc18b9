#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace kiln {

/// One half of GEGL's 32-bit random numbers, which <kiln/engine/random.hpp> defines, for whole rows at a time.
///
/// When n grows by a fixed amount from one pixel to the next, so does h until it wraps. The three parts of the table
/// are stored in the order in which such a row visits them, so that the CPU reads them as vectors and a GPU's loads
/// coalesce. That makes it several times as fast as a formula's Random.
class GeglRandom {
public:
  /// How to find h's entry in one part: the sum of h's four 16-bit digits times `digit_weights`, modulo `prime`.
  struct Part {
    std::uint32_t start = 0, prime = 0;
    /// floor(2^32 / prime)
    std::uint32_t reciprocal = 0;
    std::array<std::uint32_t, 4> digit_weights{};
  };

  /// A random fraction is made of the low half alone.
  enum class Half : std::uint8_t { low, high };

  GeglRandom(std::uint32_t seed, std::uint32_t n_per_pixel, Half half = Half::low);

  /// The numbers of a row of pixels, of which the first is at x and has the counter n.
  void fill_row(std::int32_t x, std::int32_t y, std::uint32_t n, std::span<std::uint16_t> out) const;

  /// How far the entry in each part moves on when the counter grows by `n`, and h does not wrap.
  std::array<std::uint32_t, 3> steps_for(std::int32_t n) const;

  const std::array<Part, 3>& parts() const { return parts_; }
  /// Each part stands twice over, so an index may overshoot by up to its prime.
  std::span<const std::uint16_t> entries() const { return entries_; }

private:
  std::uint32_t n_per_pixel_;
  std::uint64_t h_per_pixel_;
  std::array<Part, 3> parts_;
  std::vector<std::uint16_t> entries_;
};

/// The source of a kernel, after the functions of kernels/gegl_random.cl that it calls.
std::string with_random_numbers(std::string_view kernel);

}  // namespace kiln
