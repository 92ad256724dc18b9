#pragma once

#include "ops/pattern/canvas.hpp"

#include <kiln/engine/random.hpp>

// What the noises on a lattice share: random bits for each point of it, and the sum of ever finer layers.

namespace kiln::lattice {

/// The side of a cell of the lattice at a scale of 1.
inline constexpr double cell_pixels = 50;

inline constexpr int most_octaves = 20;

// clang-format off
inline constexpr Param scale_param{.name = "scale", .initial = 1, .min = 0, .max = 20, .example = 3,
                                   .doc = "How fine it is. At 1 a cell is 50 pixels across."};
inline constexpr Param iterations_param{.name = "iterations", .type = ParamType::integer, .initial = 1, .min = 1,
                                        .max = most_octaves, .example = 2,
                                        .doc = "The number of layers. Each is twice as fine as the last, and half as strong."};
// clang-format on

/// A seed as a formula's constant. It comes in two halves, because a float cannot hold 32 bits.
template <class F>
struct Seed {
  F high, low;

  auto bits() const { return Uint<F>{to_int_in_range(high) << 16 | to_int_in_range(low)}; }
};

inline Seed<Constant> seed_constant(const Params& params) {
  const std::uint32_t seed = seed_of(params);
  return {seed >> 16U, seed & 0xffffU};
}

template <class F>
struct Hash {
  Uint<F> first, second;
};

/// 64 random bits for a point of the lattice, by three rounds of Philox 2x32.
template <class F>
Hash<F> hash_of(const Int<F>& column, const Int<F>& row, const Uint<F>& seed) {
  constexpr std::uint32_t multiplier = 0xcd9e8d57, key_step = 0x9e3779b9;
  Uint<F> a{column}, b{row};
  for (std::uint32_t round = 0; round < 3; ++round) {
    const Uint<F> mixed = mul_high(a, multiplier) ^ b ^ (seed + key_step * round);
    b = a * multiplier;
    a = mixed;
  }
  return {a, b};
}

/// One of the layers of a noise. The first has the number 0 and a fineness of 1.
template <class F>
struct Octave {
  Index<F> number;
  F fineness;
};

/// The sum of `layer(octave)` over octaves, each `growth` times as fine as the last and `decay` times as strong.
template <class F, class Layer>
F sum_of_octaves(const Index<F>& count, const Layer& layer, const F& growth = 2, const F& decay = 0.5f) {
  constexpr float largest = pattern::largest_factor;
  F sum = 0, fineness = 1, strength = 1;
  for (const Index<F> number : range(count)) {
    sum += layer(Octave<F>{number, fineness}) * strength;
    fineness = clamp(fineness * growth, -largest, largest);
    strength = clamp(strength * decay, -largest, largest);
  }
  return sum;
}

}  // namespace kiln::lattice
