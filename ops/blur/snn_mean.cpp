// The symmetric nearest neighbour mean. Of neighbours that mirror each other, only the one that is most like the pixel
// counts. So the mean stays on the pixel's own side of an edge.

#include <kiln/engine/stencil_op.hpp>

namespace kiln::blur {
namespace {

/// Of some pixels, the one whose colour is nearest to `centre`. The earliest wins a tie.
template <class F, class... Pixels>
Rgba<F> most_like(const Rgba<F>& centre, const Pixels&... candidates) {
  // Light that is this far off, squared, never counts.
  F least = 1000;
  Rgba<F> best = centre;
  const auto consider = [&](const Rgba<F>& candidate) {
    const Rgba<F> off = candidate - centre;
    const F distance = off.r * off.r + off.g * off.g + off.b * off.b;
    best = where(distance < least, candidate, best);
    least = min(least, distance);
  };
  (consider(candidates), ...);
  return best;
}

template <int Pairs>
struct SymmetricMean {
  template <class F>
  static Rgba<F> pixel(Window<Rgba<F>> in, Index<F> radius) {
    const Rgba<F> centre = in(0, 0);
    const F centre_weight = 2 * radius + 1;
    Rgba<F> sum = centre * centre_weight;
    for (const Index<F> v : range(-radius, 0)) {
      // Summing each row apart keeps the rounding error small.
      Rgba<F> row{};
      for (const Index<F> u : range(-radius, 0)) {
        if constexpr (Pairs == 2) {
          row += most_like(centre, in(u, v), in(-u, -v), in(-u, v), in(u, -v));
        } else {
          row += most_like(centre, in(u, v), in(-u, -v)) + most_like(centre, in(-u, v), in(u, -v));
        }
      }
      sum += row;
    }
    return sum * (1 / (centre_weight + radius * radius * (2 / Pairs)));
  }
};

struct SnnMean {
  static constexpr OpInfo info{.name = "snn-mean",
                               .summary = "Smooths noise into flat patches of colour, and keeps edges sharp.",
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "radius", .type = ParamType::integer, .initial = 8, .min = 0, .max = 1000, .unit = "pixels", .example = 3,
       .doc = "How far it looks. The bounds grow by as much."},
      {.name = "pairs", .type = ParamType::integer, .initial = 2, .min = 1, .max = 2, .example = 1,
       .doc = "How many pairs of opposite neighbours compete for one place in the mean. 2 keeps corners better."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    const std::int64_t radius = node.params().integer("radius");
    if (radius == 0 || input.bounds().empty()) return input;
    require_colour(input);
    const Reading reading = working_reading(input, Light::linear, Alpha::straight, Edge::none);
    return add_stencil(
        node, node.params().integer("pairs") == 2 ? stencil_of<SymmetricMean<2>>() : stencil_of<SymmetricMean<1>>(),
        {.inputs = {reading},
         .format = reading.format,
         .constants = constants_of(radius),
         .bounds = input.bounds().grown(radius, radius)});
  }
};

const RegisterOp<SnnMean> snn_mean;

}  // namespace
}  // namespace kiln::blur
