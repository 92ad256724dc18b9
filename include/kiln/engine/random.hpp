#pragma once

#include <kiln/engine/export.hpp>
#include <kiln/engine/formula_values.hpp>
#include <kiln/engine/params.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <vector>

// GEGL's random numbers, bit for bit. Each is a function of a seed, a position and a counter n:
//
//     h = 103423 (x + 101359 (y + 101111 n)) mod 2^64
//     U = A[h mod a] xor B[h mod b] xor C[h mod c]
//
// A, B and C are parts of one fixed table. The seed picks their lengths, which are the primes a, b and c.

namespace kiln {

/// The usual declaration of a seed.
inline constexpr Param seed_param{.name = "seed",
                                  .type = ParamType::integer,
                                  .initial = 0,
                                  .min = 0,
                                  .max = 4294967295.0,
                                  .example = 7,
                                  .doc = "Each seed gives another pattern."};

inline std::uint32_t seed_of(const Params& params) {
  return static_cast<std::uint32_t>(params.integer(seed_param.name));
}

/// The parts A, B and C for a seed.
KILN_API std::array<std::span<const std::uint32_t>, 3> random_parts(std::uint32_t seed);

/// The `PointLayout::table` of a formula that takes a Random.
KILN_API std::vector<float> random_table(std::uint32_t seed);

namespace detail {

/// The layout of `random_table`. It starts with these fields for each part. A float cannot hold 32 bits, so the parts'
/// numbers then follow as pairs of 16-bit halves, the lower first.
enum RandomField : std::uint8_t { first_entry, prime, reciprocal, digit_weights, random_fields = digit_weights + 4 };

}  // namespace detail

/// A formula's source of random numbers, which it takes in the place of a Table. The numbers depend only on the seed
/// and on the arguments, so they are the same on every device and in every tile.
template <class F>
class Random {
public:
  explicit Random(const Table<F>& table) : table_(table) {}

  /// 32 random bits. A pixel that needs several numbers counts them with `n`.
  Uint<F> bits(const Int<F>& x, const Int<F>& y, const Int<F>& n = 0) const {
    const std::array<F, 3> entries = entries_for(x, y, n);
    return half(entries, 0) | half(entries, 1) << 16;
  }

  /// A number from 0 to 1, in 65535 steps.
  F uniform(const Int<F>& x, const Int<F>& y, const Int<F>& n = 0) const {
    // The clamp changes nothing, but lets a remap work out how far it reaches.
    return clamp(to_float(Int<F>{half(entries_for(x, y, n), 0)}) / 65535, 0, 1);
  }

  /// The same at a pixel. Each slice of a volume has numbers of its own.
  F uniform(const Position<F>& at, const Int<F>& n = 0) const {
    constexpr int rows_for_each_slice = 1 << 16;
    return uniform(to_int(at.x), to_int(at.y) + to_int(at.z) * rows_for_each_slice, n);
  }

private:
  Uint<F> half(const std::array<F, 3>& entries, float which) const {
    const auto entry = [&](const F& index) { return Uint<F>{to_int_in_range(table_[index + which])}; };
    return entry(entries[0]) ^ entry(entries[1]) ^ entry(entries[2]);
  }

  /// Where the table has the three numbers of U.
  std::array<F, 3> entries_for(const Int<F>& x, const Int<F>& y, const Int<F>& n) const {
    // The two halves of h.
    Uint<F> low = 0, high = 0;
    const auto add_product = [&](const Int<F>& number, std::uint64_t factor) {
      const Uint<F> bits{number}, product = bits * factor;
      low += product;
      const Uint<F> carry = where(low < product, Uint<F>{1}, 0), for_sign = Uint<F>{number >> 31} & factor;
      high += mul_high(bits, factor) + bits * (factor >> 32U) - for_sign + carry;
    };
    constexpr std::uint64_t per_x = 103423, per_y = per_x * 101359, per_n = per_y * 101111;
    add_product(x, per_x);
    add_product(y, per_y);
    add_product(n, per_n);

    // h is a sum of four 16-bit digits, whose weights modulo each prime are known.
    const auto entry_in = [&](int part) {
      const auto field = [&](int name) -> Uint<F> { return table_.index_at(part * detail::random_fields + name); };
      const Uint<F> sum =
          (low & 0xffff) * field(detail::digit_weights) + (low >> 16) * field(detail::digit_weights + 1) +
          (high & 0xffff) * field(detail::digit_weights + 2) + (high >> 16) * field(detail::digit_weights + 3);
      // The quotient by way of the reciprocal may be one short.
      const Uint<F> rest = sum - mul_high(sum, field(detail::reciprocal)) * field(detail::prime);
      return to_float(Int<F>{field(detail::first_entry) + 2 * min(rest, rest - field(detail::prime))});
    };
    return {entry_in(0), entry_in(1), entry_in(2)};
  }

  Table<F> table_;
};

}  // namespace kiln
