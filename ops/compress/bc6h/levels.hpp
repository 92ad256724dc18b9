#pragma once

// BC6H interpolates whole numbers of 16 bits, which are called levels here, and a decoder scales the result down to the
// bits of a half float. So a level is roughly the logarithm of a value, and the encoder fits its lines to levels.

#include "ops/compress/line_fit.hpp"

#include <kiln/engine/formula_values.hpp>

#include <array>
#include <cstdint>

namespace kiln::compress::bc6h {

inline constexpr int channels = 3, level_bits = 16;

template <class Value>
using PerChannel = std::array<Value, channels>;

template <class F>
F with_sign_of(const F& size, const F& number) {
  constexpr std::uint32_t sign_bit = 0x80000000;
  return from_bits(bits_of(size) | (bits_of(number) & sign_bit));
}

/// The levels of an unsigned texture run from 0 to 65535, and those of a signed one from -32767 to 32767.
template <class F>
class Levels {
public:
  /// `sign_bits` is 1 if the texture is signed, and otherwise 0.
  explicit Levels(const F& sign_bits)
      : greatest_(65535 - 32768 * sign_bits),
        least_(-32767 * sign_bits),
        per_half_(where(sign_bits > 0, F{32.0f / 31}, 64.0f / 31)),
        halves_per_level_(where(sign_bits > 0, F{31.0f / 32}, 31.0f / 64)) {}

  const F& greatest() const { return greatest_; }
  F clamped(const F& level) const { return clamp(level, least_, greatest_); }

  /// How many levels double a value, which is a stop to a photographer.
  F stop() const { return per_half_ * (1 << half_mantissa_bits); }

  /// The level that is decoded to the nearest half float. NaN gives 0.
  F level_of(const F& value) const {
    const F half = half_bits_of(where(isnan(value), 0, min(abs(value), greatest_half)));
    // A decoder rounds down, so this aims at the middle of the levels that give the half.
    return where(half > 0, clamped(with_sign_of(nearest_whole((half + 0.5f) * per_half_), value)), 0);
  }

  /// What a whole level is decoded to. Subnormal halves are taken for one more stop, so that 0 gives 2^-15.
  F value_of(const F& level) const {
    const Int<F> half = to_int_in_range(abs(level) * halves_per_level_);
    return with_sign_of(from_bits((half << dropped_bits) + exponent_offset), level);
  }

private:
  static constexpr float greatest_half = 65504, least_normal_half = 0x1p-14f, least_half = 0x1p-24f;
  static constexpr int half_mantissa_bits = 10, float_mantissa_bits = 23;
  static constexpr int dropped_bits = float_mantissa_bits - half_mantissa_bits;
  /// The biases of the exponents of a float and a half differ by this much.
  static constexpr int exponent_offset = (127 - 15) << float_mantissa_bits;

  /// For a size from 0 to the greatest half. A tie goes to the even one.
  static F half_bits_of(const F& size) {
    const Int<F> bits = Int<F>{bits_of(size)} - exponent_offset;
    const Int<F> normal = (bits + ((1 << (dropped_bits - 1)) - 1) + (bits >> dropped_bits & 1)) >> dropped_bits;
    return where(size < least_normal_half, nearest_whole(size * (1 / least_half)), to_float(normal));
  }

  F greatest_, least_, per_half_, halves_per_level_;
};

}  // namespace kiln::compress::bc6h
