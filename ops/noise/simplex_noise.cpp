#include "ops/noise/lattice.hpp"

#include <kiln/engine/point_op.hpp>

#include <numbers>

namespace kiln::lattice {
namespace {

struct SimplexNoise {
  static constexpr OpInfo info{.name = "simplex-noise",
                               .summary = "Smooth grey noise without end, with values from about -1 to 1.",
                               .input = Pad::absent};
  static constexpr Param params[]{scale_param, iterations_param, seed_param};

  /// The random gradient at a point of the lattice.
  template <class F>
  static Position<F> gradient_at(const Int<F>& i, const Int<F>& j, const Uint<F>& seed) {
    const auto centred = [](const Uint<F>& bits) { return to_float(Int<F>{bits ^ 0x80000000}) * 0x1p-31f; };
    const Hash<F> hash = hash_of<F>(i, j, seed);
    return {centred(hash.first), centred(hash.second)};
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

  template <class F>
  static F channel(Position<F> at, F cells_per_pixel, Index<F> octaves, Seed<F> seed) {
    return sum_of_octaves<F>(octaves, [&](const Octave<F>& octave) {
      const F frequency = cells_per_pixel * octave.fineness;
      return layer(at.x * frequency, at.y * frequency, seed.bits());
    });
  }

  static std::vector<float> prepare(const Expansion& node) {
    const Params& params = node.params();
    return constants_of(params.number("scale") / cell_pixels, params.integer("iterations"), seed_constant(params));
  }
};

const RegisterPointOp<SimplexNoise> simplex_noise;

}  // namespace
}  // namespace kiln::lattice
