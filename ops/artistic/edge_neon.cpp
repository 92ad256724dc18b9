#include "ops/artistic/blur_radius.hpp"
#include "ops/artistic/deriche_derivative.hpp"
#include "ops/colour/models.hpp"

#include <kiln/engine/formula.hpp>

namespace kiln::artistic {
namespace {

struct EdgeNeon {
  static constexpr OpInfo info{
      .name = "edge-neon",
      .summary = "Draws glowing lines on black where a colour darkens to the right or downwards.",
      .tolerance = 1e-4};  // it magnifies the error of the input's conversion
  // clang-format off
  static constexpr Param params[]{
      {.name = "radius", .initial = 5, .min = 0, .max = 1500, .unit = "pixels", .example = 2,
       .doc = "Larger values give wider and brighter lines."},
      {.name = "amount", .initial = 0, .min = 0, .max = 100, .example = 0.2,
       .doc = "Brightens the lines, by a factor of 1 + 9 amount."}};
  // clang-format on
  static constexpr int inputs = 3;

  /// The first input only gives its alpha.
  template <class F>
  static F channel(F /*in*/, F rightward, F downward, F gain) {
    const F x = max(rightward, 0), y = max(downward, 0);
    return min(gain * sqrt(x * x + y * y), 1);
  }

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    const Format format = colour::colour_input(node, Light::encoded);
    if (input.bounds().empty()) return input;
    if (!input.bounds().bounded()) throw Error("the input has no edges; crop it first");
    Format colours = format;
    colours.alpha = Alpha::none;
    const auto darkening = [&, std_dev = std_dev_for_radius(node.params().number("radius"))](int axis) {
      return Reading{node.add_area<DericheDerivative>(Reading{input, colours, Edge::clamp}, axis, std_dev), colours};
    };
    return node.add_point(
        formula_of<EdgeNeon>(),
        {{{input, format}, darkening(0), darkening(1)}, format, constants_of(1 + 9 * node.params().number("amount"))});
  }
};

const RegisterOp<EdgeNeon> edge_neon;

}  // namespace
}  // namespace kiln::artistic
