#include <kiln/engine/point_op.hpp>

#include <numbers>

namespace kiln {
namespace {

struct SimplexNoise {
  static constexpr OpInfo info{.name = "simplex-noise",
                               .summary = "Smooth grey noise without end, with values from about -1 to 1.",
                               .input = Pad::absent};
  // clang-format off
  static constexpr Param params[]{
      {.name = "scale", .initial = 1, .min = 0, .max = 20, .example = 3, .doc = "How fine it is. At 1 a cell is 50 pixels across."},
      {.name = "iterations", .type = ParamType::integer, .initial = 1, .min = 1, .max = 20, .example = 4,
       .doc = "The number of layers. Each is twice as fine as the last, and half as strong."},
      seed_param};
  // clang-format on

  /// The random gradient at a point of the lattice, by three rounds of the hash Philox 2x32.
  template <class F>
  static Position<F> gradient_at(const Int<F>& i, const Int<F>& j, const Uint<F>& seed) {
    constexpr std::uint32_t multiplier = 0xcd9e8d57, key_step = 0x9e3779b9;
    Uint<F> a{i}, b{j};
    for (std::uint32_t round = 0; round < 3; ++round) {
      const Uint<F> mixed = mul_high(a, multiplier) ^ b ^ (seed + key_step * round);
      b = a * multiplier;
      a = mixed;
    }
    const auto centred = [](const Uint<F>& bits) { return to_float(Int<F>{bits ^ 0x80000000}) * 0x1p-31f; };
    return {centred(a), centred(b)};
  }

  /// One layer, as the sum of what the three corners of a triangle of the lattice give.
  template <class F>
  static F layer(const F& u, const F& v, const Uint<F>& seed) {
    constexpr float skew = (std::numbers::sqrt3 - 1) / 2, unskew = (3 - std::numbers::sqrt3) / 6;
    const F column = floor(u + (u + v) * skew), row = floor(v + (u + v) * skew);
    const F x = (u - column) + (column + row) * unskew, y = (v - row) + (column + row) * unskew;
    const Int<F> i = to_int(column), j = to_int(row);
    const auto corner = [&](const Int<F>& right, const Int<F>& down) {
      const F back = to_float(right + down) * unskew, dx = x - to_float(right) + back, dy = y - to_float(down) + back;
      const F falloff = max(0.5f - dx * dx - dy * dy, 0), squared = falloff * falloff;
      const Position<F> gradient = gradient_at<F>(i + right, j + down, seed);
      return squared * squared * (dx * gradient.x + dy * gradient.y);
    };
    const Int<F> is_upper = where(x >= y, Int<F>{1}, 0);
    return 70 * (corner(0, 0) + corner(is_upper, 1 - is_upper) + corner(1, 1));
  }

  /// The seed comes in two halves, because a float cannot hold 32 bits.
  template <class F>
  static F channel(Position<F> at, F cells_per_pixel, Index<F> layers, Index<F> seed_high, Index<F> seed_low) {
    const Uint<F> high = seed_high, seed = high << 16 | seed_low;
    F sum = 0, frequency = cells_per_pixel, strength = 1;
    for ([[maybe_unused]] const Index<F> i : range(layers)) {
      sum += layer(at.x * frequency, at.y * frequency, seed) * strength;
      frequency *= 2;
      strength *= 0.5f;
    }
    return sum;
  }

  static Wire expand(Expansion& node) {
    constexpr double cell_pixels = 50;
    const Params& params = node.params();
    const std::uint32_t seed = seed_of(params);
    const Format grey{.colours = 1};
    return node.add_point(formula_of<SimplexNoise>(),
                          {.format = grey,
                           .constants = constants_of(params.number("scale") / cell_pixels, params.integer("iterations"),
                                                     seed >> 16U, seed & 0xffffU)});
  }
};

const RegisterOp<SimplexNoise> simplex_noise;

}  // namespace
}  // namespace kiln
