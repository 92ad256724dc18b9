#include <kiln/engine/remap_op.hpp>

#include <numbers>

namespace kiln::gather {
namespace {

struct Illusion {
  static constexpr OpInfo info{.name = "illusion",
                               .summary = "Fades a ring of shifted copies of the picture in towards its corners.",
                               .light = Light::encoded};
  // clang-format off
  static constexpr Param params[]{
      {.name = "division", .type = ParamType::integer, .initial = 8, .min = 0, .max = 64, .example = 3,
       .doc = "The number of copies in each quarter of the ring."},
      {.name = "illusion-type", .type = ParamType::choice, .initial = "type1", .choices = "type1 type2",
       .doc = "With type1 the copies move outwards. With type2 the x and y of each move are swapped."}};
  // clang-format on
  static constexpr Sampler sampler = Sampler::nearest;

  template <class F>
  static Rgba<F> pixel(Texture<F> in, Position<F> to, Frame<F> frame, F division, F swaps) {
    constexpr float pi = std::numbers::pi_v<float>;
    // This share of a value covers its rounding error, so that a whole number is never rounded down.
    constexpr float slack = 1e-6f;
    const Position<F> offset = to - frame.size * 0.5f;
    const F diagonal = length(frame.size), reach = floor(diagonal * 0.25f), sectors = max(division, 1);
    const F sector = floor(sectors * (atan2(offset.y, offset.x) * (2 / pi) + slack));
    const F angle = pi * (sector * 0.5f + 1) / sectors;
    const F along = floor(reach * (slack - cos(angle))), across = floor(reach * (slack - sin(angle)));
    const Position<F> move = where(swaps == 0, Position<F>{along, across}, Position<F>{across, along});
    const Rgba<F> own = in(to);
    return where(division == 0, own, own + (in(to + move) - own) * (2 * length(offset) / diagonal));
  }
};

const RegisterRemapOp<Illusion> illusion;

}  // namespace
}  // namespace kiln::gather
