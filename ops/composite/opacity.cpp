#include "ops/arithmetic/operands.hpp"

#include <kiln/engine/point_op.hpp>

namespace kiln {
namespace {

/// In a premultiplied image, colour without alpha is a glow that shows. `hides_colour` takes it away with the rest.
template <class F>
Rgba<F> faded(Rgba<F> in, F factor, F hides_colour) {
  const F kept = where(factor == 0, 1 - hides_colour, 1);
  return {in.r * kept, in.g * kept, in.b * kept, in.a * factor};
}

struct MaskedOpacity {
  static constexpr int inputs = 2;

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> mask, F value, F hides_colour) {
    return faded(in, value * mask.r, hides_colour);
  }
};

struct Opacity {
  static constexpr OpInfo info{
      .name = "opacity", .summary = "Multiplies alpha by a value, and by the luminance of aux.", .aux = Pad::optional};
  static constexpr Param params[]{
      {.name = "value", .initial = 1, .min = -10, .max = 10, .example = 0.6, .doc = "The factor for alpha."}};

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F value, F hides_colour) {
    return faded(in, value, hides_colour);
  }

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    require_colour(input);
    Format format = input.format().working(input.format().light, Alpha::straight);
    format.alpha = Alpha::straight;
    const bool may_glow = input.metadata().file.premultiplied_floats;
    PointLayout layout{
        {{input, format}}, format, {static_cast<float>(node.params().number("value")), may_glow ? 1.0f : 0.0f}};
    if (!node.optional_aux()) return node.add_point(formula_of<Opacity>(), layout);

    layout.inputs.push_back({arithmetic::as_mask(node, node.aux()), {.colours = 1}});
    return node.add_point(formula_of<MaskedOpacity>(), layout);
  }
};

const RegisterOp<Opacity> opacity;

}  // namespace
}  // namespace kiln
