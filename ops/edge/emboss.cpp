#include "ops/edge/shading.hpp"

#include <kiln/engine/stencil_op.hpp>

#include <utility>

namespace kiln::edge {
namespace {

struct GreyRelief {
  template <class F>
  static Rgba<F> pixel(Window<Rgba<F>> in, Relief<F> relief) {
    const F shade = shade_of(relief, [&](int dx, int dy) {
      const Rgba<F> grey = in(dx, dy);
      return grey.r * grey.a;
    });
    return {shade, shade, shade, in(0, 0).a};
  }
};

struct ShadedColours {
  template <class F>
  static Rgba<F> pixel(Window<Rgba<F>> in, Relief<F> relief) {
    const F shade = shade_of(relief, [&](int dx, int dy) {
      const Rgba<F> c = in(dx, dy);
      return (c.r + c.g + c.b) * c.a;
    });
    return map_rgb(in(0, 0), [&](const F& c) { return c * shade; });
  }
};

struct Emboss {
  static constexpr OpInfo info{
      .name = "emboss",
      .summary = "Lights the picture as a relief in which bright is high. The bounds grow by 3.",
      .tolerance = 1e-4};  // depth magnifies the error of the input's conversion
  // clang-format off
  static constexpr Param params[]{
      {.name = "type", .type = ParamType::choice, .initial = "emboss", .choices = "emboss bumpmap",
       .doc = "With emboss the relief is grey, and with bumpmap it keeps the picture's colours."},
      {.name = "azimuth", .initial = 30, .min = 0, .max = 360, .unit = "degrees", .example = 135,
       .doc = "Where the light comes from, anticlockwise from the right."},
      {.name = "elevation", .initial = 45, .min = 0, .max = 180, .unit = "degrees", .example = 25,
       .doc = "The light's angle above the picture."},
      {.name = "depth", .type = ParamType::integer, .initial = 20, .min = 1, .max = 100, .example = 4,
       .doc = "How steep the relief is."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const Wire& input = node.input();
    require_colour(input);
    if (input.bounds().empty()) return input;
    const bool is_grey = params.text("type") == "emboss";
    Reading reading = working_reading(input, Light::linear, Alpha::straight, Edge::none);
    if (is_grey && std::exchange(reading.format.colours, 1) == 3) reading.format.space = nullptr;

    const Relief<Constant> relief = relief_of(params.number("azimuth"), params.number("elevation"),
                                              1.0 / static_cast<double>(params.integer("depth")));
    return add_stencil(node, is_grey ? stencil_of<GreyRelief>() : stencil_of<ShadedColours>(),
                       {.inputs = {reading},
                        .format = reading.format,
                        .constants = constants_of(relief),
                        .bounds = input.bounds().grown(3, 3)});
  }
};

const RegisterOp<Emboss> emboss;

}  // namespace
}  // namespace kiln::edge
