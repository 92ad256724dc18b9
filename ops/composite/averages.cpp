#include "ops/arithmetic/operands.hpp"
#include "ops/composite/layers.hpp"

#include <kiln/engine/op.hpp>

namespace kiln::composite {
namespace {

struct Mix {
  static constexpr OpInfo info =
      layer_op("mix", "Fades from the input to aux. Colours mix whatever their alpha, so hidden ones can show.");
  static constexpr Param params[]{
      {.name = "ratio", .initial = 0.5, .example = 0.3, .doc = "The share of aux. It may lie outside 0 to 1."}};
  static constexpr int inputs = 2;

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> aux, F ratio) {
    return {mix(in.r, aux.r, ratio), mix(in.g, aux.g, ratio), mix(in.b, aux.b, ratio), mix(in.a, aux.a, ratio)};
  }

  static PointLayout both_images(Expansion& node) {
    if (node.optional_input() && (node.input().format().is_data() && node.aux().format().is_data())) {
      const Format data = arithmetic::common_format(node, Light::data);
      return {{{node.input(), data}, {node.aux(), data}}, data};
    }
    PointLayout layers = layers_of(node, Light::linear, Alpha::straight);
    const Wire &input = layers.inputs.front().wire, &aux = layers.inputs.back().wire;
    if (!aux.format().has_alpha() && aux.bounds() == input.bounds()) drop_needless_alpha(layers);
    return layers;
  }

  static Wire expand(Expansion& node) {
    if (node.optional_input() && !node.optional_aux()) return node.input();
    PointLayout layout = both_images(node);
    layout.constants = {static_cast<float>(node.params().number("ratio"))};
    return node.add_point(formula_of<Mix>(), std::move(layout));
  }
};

struct WeightedBlend {
  static constexpr OpInfo info =
      layer_op("weighted-blend", "Averages the input and aux, weighted by their alphas. These add up, and may pass 1.");
  static constexpr int inputs = 2;

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> aux) {
    const F weight = in.a + aux.a, scale = where(weight == 0, 0, 1 / weight);
    const auto mean = [&](const F& a, const F& b) { return (a * in.a + b * aux.a) * scale; };
    return {mean(in.r, aux.r), mean(in.g, aux.g), mean(in.b, aux.b), weight};
  }

  static Wire expand(Expansion& node) {
    if (node.optional_input() && !node.optional_aux()) return node.input();
    PointLayout layers = layers_of(node, Light::linear, Alpha::straight);
    for (Reading& layer : layers.inputs) layer.wire = with_alpha_checked(node, layer.wire);
    return node.add_point(formula_of<WeightedBlend>(), std::move(layers));
  }
};

const RegisterOp<Mix> mix_op;
const RegisterOp<WeightedBlend> weighted_blend;

}  // namespace
}  // namespace kiln::composite
