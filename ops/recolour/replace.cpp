// The ops that pick pixels by their encoded colour, and give them another.

#include "ops/colour/models.hpp"

#include <kiln/engine/point_op.hpp>

namespace kiln::recolour {
namespace {

constexpr Param threshold_param(const char* name, double example, const char* doc) {
  return {.name = name, .initial = 0, .min = 0, .max = 1, .example = example, .doc = doc};
}

struct ColourExchange {
  static constexpr OpInfo info{.name = "color-exchange",
                               .summary = "Replaces the shades near one colour with the same shades of another.",
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "from-color", .type = ParamType::colour, .initial = "white", .example = "#70a8e0",
       .doc = "The colour to replace. Its alpha is ignored."},
      {.name = "to-color", .type = ParamType::colour, .initial = "black", .example = "#e09050",
       .doc = "The colour that it becomes. Its alpha is ignored."},
      threshold_param("red-threshold", 0.3, "How far a pixel's encoded red may be from that of from-color."),
      threshold_param("green-threshold", 0.4, "The same for green."),
      threshold_param("blue-threshold", 0.2, "The same for blue.")};
  // clang-format on

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> from, Rgba<F> to, F red_reach, F green_reach, F blue_reach) {
    const auto is_near = [](const F& c, const F& key, const F& reach) {
      constexpr float slack = 1e-5f;
      return c > clamp(key - reach, 0, 1) - slack && c < clamp(key + reach, 0, 1) + slack;
    };
    const auto matches =
        is_near(in.r, from.r, red_reach) && is_near(in.g, from.g, green_reach) && is_near(in.b, from.b, blue_reach);
    const auto exchanged = [&](const F& c, const F& shift) { return where(matches, clamp(c + shift, 0, 1), c); };
    return {exchanged(in.r, to.r - from.r), exchanged(in.g, to.g - from.g), exchanged(in.b, to.b - from.b), in.a};
  }

  static Wire expand(Expansion& node) {
    const Params& given = node.params();
    const Colour from = given.colour("from-color"), to = given.colour("to-color");
    const Format format =
        colour::coloured_if(!from.is_grey() || !to.is_grey(), colour::colour_input(node, Light::encoded));
    return node.add_point(
        formula_of<ColourExchange>(),
        {{{node.input(), format}},
         format,
         constants_of(colour_constant(from, format), colour_constant(to, format), given.number("red-threshold"),
                      given.number("green-threshold"), given.number("blue-threshold"))});
  }
};

struct RedEyeRemoval {
  static constexpr double neutral_threshold = 0.4;

  static constexpr OpInfo info{.name = "red-eye-removal",
                               .summary = "Takes the red out of strongly red pixels. Apply it to the eyes alone.",
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "threshold", .initial = neutral_threshold, .min = 0, .max = 0.8, .example = 0.5,
       .doc = "Higher values take in weaker reds too."}};
  // clang-format on

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F bias) {
    constexpr float red_weight = 0.5133333f, blue_weight = 0.1933333f;
    const F blue = blue_weight * in.b;
    const F repaired = clamp((in.g + blue) * (0.5f / red_weight), 0, max(in.r, 1));
    return {where(red_weight * in.r + bias >= max(in.g, blue), repaired, in.r), in.g, in.b, in.a};
  }

  static Wire expand(Expansion& node) {
    const double bias = 2 * (node.params().number("threshold") - neutral_threshold);
    // With a positive bias, dark greys count as red.
    const Format format = colour::coloured_if(bias > 0, colour::colour_input(node, Light::encoded));
    return node.add_point(formula_of<RedEyeRemoval>(), {{{node.input(), format}}, format, constants_of(bias)});
  }
};

const RegisterOp<ColourExchange> colour_exchange;
const RegisterOp<RedEyeRemoval> red_eye_removal;

}  // namespace
}  // namespace kiln::recolour
