#include <kiln/engine/point_op.hpp>

#include "engine/needs_colour.hpp"

namespace kiln {

void require_colour(const Wire& wire) {
  if (wire.format().is_data()) throw NeedsColour{wire};
}

namespace detail {

Wire expand_point_op(Expansion& node, const Formula& formula, Light light, std::vector<float> constants) {
  if (!formula.per_channel) require_colour(node.input());
  const Format format = node.input().format().working(light, Alpha::straight);
  return node.add_point(formula,
                        {.inputs = {{node.input(), format}}, .format = format, .constants = std::move(constants)});
}

std::vector<float> constants_of(const Expansion& node, Light light) {
  const Params& params = node.params();
  const Format colour_format{.alpha = Alpha::straight, .light = light, .space = node.input().format().space};
  std::vector<float> constants;
  for (const Param& param : params.declared()) {
    if (!param.sets.empty()) continue;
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
        for (const float sample : samples_of(params.colour(param.name), colour_format)) constants.push_back(sample);
        break;
      default:
        break;
    }
  }
  return constants;
}

}  // namespace detail
}  // namespace kiln
