// Each neighbour offers to move a pixel halfway towards itself. The pixel accepts an offer only if that bends the image
// no more than before along any of the four lines through it. It becomes the mean of itself and the accepted offers.

#include "ops/colour/models.hpp"

#include <kiln/engine/stencil_op.hpp>

namespace kiln::smooth {
namespace {

struct NoiseReduction {
  static constexpr OpInfo info{.name = "noise-reduction",
                               .summary = "Flattens specks of noise, and keeps edges and thin lines.",
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "iterations", .type = ParamType::integer, .initial = 4, .min = 0, .max = 32, .example = 1,
       .doc = "How many passes it makes. Many of them also remove fine texture."}};
  // clang-format on

  template <class F>
  static F channel(Window<F> in) {
    // In 8-bit pictures many offers lie exactly on a limit. This keeps rounding errors from rejecting some of them.
    constexpr float slack = 4e-6f;
    const F centre = in(0, 0);
    const auto rise = [&](int dx, int dy) { return in(dx, dy) - centre; };
    const auto bend = [&](int dx, int dy) { return rise(dx, dy) + rise(-dx, -dy); };
    const F across = bend(1, 0), down = bend(0, 1), falling = bend(1, 1), rising = bend(1, -1);
    // An offer takes the neighbour's rise off each bend. So the rise must lie between 0 and twice each of them.
    const F highest = 2 * max(min(min(across, down), min(falling, rising)), 0) + slack;
    const F lowest = 2 * min(max(max(across, down), max(falling, rising)), 0) - slack;

    F sum = 0, count = 1;
    const auto consider = [&](const F& offer) {
      const auto is_accepted = offer >= lowest && offer <= highest;
      sum += where(is_accepted, offer, 0);
      count += where(is_accepted, F{1}, 0);
    };
    const auto consider_pair = [&](int dx, int dy) {
      consider(rise(dx, dy));
      consider(rise(-dx, -dy));
    };
    consider_pair(1, 0);
    consider_pair(0, 1);
    consider_pair(1, 1);
    consider_pair(1, -1);
    return centre + sum / (2 * count);
  }

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    const std::int64_t passes = node.params().integer("iterations");
    if (passes == 0 || input.bounds().empty()) return input;
    const Format format = colour::with_srgb_curve(input.format());
    Wire image = input;
    for (std::int64_t pass = 0; pass < passes; ++pass) {
      image = add_stencil(node, stencil_of<NoiseReduction>(), {{{image, format, Edge::clamp}}, format});
    }
    if (format.space == input.format().space) return image;
    return node.add_copy(image, input.format().working(Light::linear, Alpha::straight), input.bounds());
  }
};

const RegisterOp<NoiseReduction> noise_reduction;

}  // namespace
}  // namespace kiln::smooth
