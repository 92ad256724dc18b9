#include "ops/effect/silhouette.hpp"

#include <kiln/engine/formula.hpp>

#include <cmath>

namespace kiln::style {
namespace {

struct InnerGlow {
  static constexpr OpInfo info{
      .name = "inner-glow",
      .summary = "Gives a glow along the inside of the shapes' edges, without the picture. Lay it over that.",
      .tolerance = 1e-4};  // opacity magnifies the error of the blur
  // clang-format off
  static constexpr Param params[]{
      {.name = "x", .initial = 0, .unit = "pixels", .example = 2, .doc = "How far right the unlit middle moves."},
      {.name = "y", .initial = 0, .unit = "pixels", .example = -1.5, .doc = "How far down the unlit middle moves."},
      {.name = "radius", .initial = 7.5, .min = 0, .max = 1500, .unit = "pixels", .example = 2,
       .doc = "The standard deviation of the glow's blur."},
      {.name = "grow-shape", .type = ParamType::choice, .initial = "circleig", .choices = "squareig circleig diamondig",
       .doc = "The shape by which the glow grows."},
      {.name = "grow-radius", .initial = 4, .min = -100, .max = 100, .unit = "pixels", .example = 1,
       .doc = "How far inwards the glow grows before it is blurred."},
      {.name = "opacity", .initial = 1.2, .min = 0, .max = 2, .example = 0.7, .doc = "Multiplies the glow's alpha."},
      {.name = "value", .type = ParamType::colour, .initial = "#fbff00", .example = "#3060c0",
       .doc = "The colour of the glow."},
      {.name = "cover", .initial = 60, .min = 0, .max = 100, .unit = "%", .example = 85,
       .doc = "Above 50, the glow spreads over more of the pixels at the very edge."}};
  // clang-format on
  static constexpr int inputs = 2;

  template <class F>
  static F channel(F shapes, F middle) {
    return shapes * (1 - middle);
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const Wire& input = node.input();
    require_colour(input);
    if (input.bounds().empty()) return input;
    const Wire shapes = effect::silhouette_of(node, input);

    const std::string& shape = params.text("grow-shape");
    const Wire shrunk = node.add("median-blur", {shapes},
                                 {{"neighborhood", shape.substr(0, shape.rfind("ig"))},
                                  {"radius", std::trunc(params.number("grow-radius"))},
                                  {"percentile", 0}});
    const Wire middle =
        effect::softened_and_moved(node, shrunk, params.number("radius"), params.number("x"), params.number("y"));
    const Format& format = shapes.format();
    Wire glow =
        node.add_point(formula_of<InnerGlow>(),
                       {.inputs = {{shapes, format}, {middle, format}}, .format = format, .bounds = input.bounds()});
    glow = node.add("median-blur", {glow},
                    {{"radius", 1}, {"percentile", params.number("cover")}, {"abyss-policy", "none"}});
    return effect::painted(node, node.add_copy(glow, glow.format(), input.bounds()), params.colour("value"),
                           params.number("opacity"), input);
  }
};

const RegisterOp<InnerGlow> inner_glow;

}  // namespace
}  // namespace kiln::style
