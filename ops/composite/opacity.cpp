#include <kiln/engine/point_op.hpp>

namespace kiln {
namespace {

struct MaskedOpacity {
  static constexpr int inputs = 2;

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> mask, F value) {
    return {in.r, in.g, in.b, in.a * value * mask.r};
  }
};

struct Opacity {
  static constexpr OpInfo info{
      .name = "opacity", .summary = "Multiplies alpha by a value, and by the luminance of aux.", .aux = Pad::optional};
  static constexpr Param params[]{
      {.name = "value", .initial = 1, .min = -10, .max = 10, .example = 0.6, .doc = "The factor for alpha."}};

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F value) {
    return {in.r, in.g, in.b, in.a * value};
  }

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    require_colour(input);
    Format format = input.format().working(input.format().light, Alpha::straight);
    format.alpha = Alpha::straight;
    PointLayout layout{{{input, format}}, format, {static_cast<float>(node.params().number("value"))}};
    if (!node.optional_aux()) return node.add_point(formula_of<Opacity>(), layout);

    layout.inputs.push_back({node.aux(), {.colours = 1}});
    return node.add_point(formula_of<MaskedOpacity>(), layout);
  }
};

const RegisterOp<Opacity> opacity;

}  // namespace
}  // namespace kiln
