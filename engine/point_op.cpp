#include <kiln/engine/point_op.hpp>

#include "engine/needs_colour.hpp"

#include <algorithm>
#include <iterator>

namespace kiln {

void require_colour(const Wire& wire) {
  if (wire.format().is_data()) throw NeedsColour{wire};
}

Rgba<Constant> colour_constant(const Colour& colour, const Format& format) {
  const Light light = format.is_data() ? Light::linear : format.light;
  const auto [r, g, b, a] = samples_of(
      colour, {.alpha = format.has_alpha() ? format.alpha : Alpha::straight, .light = light, .space = format.space});
  return {r, g, b, a};
}

Reading working_reading(const Wire& image, Light light, Alpha alpha, Edge edge) {
  Format format = image.format().working(light, alpha);
  if (edge == Edge::none && !format.is_data()) format.alpha = alpha;
  return {image, format, edge};
}

namespace detail {

PointLayout layout_of_inputs(Expansion& node, Light light, Alpha alpha, Edge edge, bool per_channel) {
  if (node.inputs().empty()) {
    const Format format{.colours = per_channel ? 1 : 3, .alpha = per_channel ? Alpha::none : alpha, .light = light};
    return {.format = format};
  }
  PointLayout layout{.format = working_reading(node.input(), light, alpha, edge).format};
  for (const std::optional<Wire>& input : node.inputs()) {
    if (!input) continue;
    if (!per_channel || !layout.format.is_data()) require_colour(*input);
    const Format& format = layout.inputs.emplace_back(working_reading(*input, light, alpha, edge)).format;
    if (!layout.format.is_data() && format.colours > layout.format.colours) {
      layout.format.colours = format.colours;
      layout.format.space = format.space;
    }
  }
  for (Reading& input : layout.inputs) {
    if (layout.format.is_data() || input.format.is_data()) continue;
    input.format.colours = layout.format.colours;
    input.format.space = layout.format.space;
  }
  return layout;
}

std::vector<float> constants_of_params(const Params& params, const Format& seen, bool has_random) {
  std::vector<float> constants;
  for (const Param& param : params.declared()) {
    if (constants_for(param, has_random) == 0) continue;
    switch (param.type) {
      case ParamType::number:
        constants.push_back(static_cast<float>(params.number(param.name)));
        break;
      case ParamType::integer:
        constants.push_back(static_cast<float>(params.integer(param.name)));
        break;
      case ParamType::boolean:
        constants.push_back(params.boolean(param.name) ? 1 : 0);
        break;
      case ParamType::choice:
        constants.push_back(params.choice<float>(param.name));
        break;
      case ParamType::colour:
        std::ranges::copy(constants_of(colour_constant(params.colour(param.name), seen)),
                          std::back_inserter(constants));
        break;
      default:
        break;
    }
  }
  return constants;
}

}  // namespace detail
}  // namespace kiln
