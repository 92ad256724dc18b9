#include "ops/composite/layers.hpp"

#include "ops/arithmetic/operands.hpp"

#include <algorithm>

namespace kiln::composite {

PointLayout layers_of(Expansion& node, Light light, Alpha alpha) {
  const auto &input = node.optional_input(), &aux = node.optional_aux();
  if (!input && !aux) throw Error("it has neither an input nor an aux");
  const auto nothing = [&](const Wire& like) { return node.add_copy(like, like.format(), {}); };
  const Wire below = input ? *input : nothing(*aux), above = aux ? *aux : nothing(*input);
  require_colour(below);
  require_colour(above);

  const Format &under = below.format(), &over = above.format();
  // A grey profile cannot describe colours.
  const Format format{.colours = std::max(under.colours, over.colours),
                      .alpha = alpha,
                      .light = light,
                      .space = under.colours < over.colours ? over.space : under.space};
  PointLayout layers{{{below, format}, {above, format}}, format};
  if (!input) layers.bounds = above.bounds();
  return layers;
}

PointLayout premultiplied_layers(Expansion& node) {
  return layers_of(node, node.params().boolean(srgb_param.name) ? Light::encoded : Light::linear, Alpha::premultiplied);
}

void drop_needless_alpha(PointLayout& layers) {
  const Wire &below = layers.inputs.front().wire, &above = layers.inputs.back().wire;
  if (!below.format().has_alpha() && arithmetic::covers(below.bounds(), above.bounds())) {
    layers.format.alpha = Alpha::none;
  }
}

}  // namespace kiln::composite
