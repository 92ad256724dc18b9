#include <kiln/engine/stencil_op.hpp>

#include <cmath>
#include <numbers>
#include <utility>

namespace kiln::edge {
namespace {

template <class F>
struct Relief {
  /// The direction to the light, as a unit vector.
  Position<F> light;
  /// The z of a surface's normal, beside the sums of height differences in x and y.
  F flatness;
};

/// How brightly the light falls on a pixel, if `height_of` gives the height of the ground.
template <class F, class Height>
F shade_of(const Window<Rgba<F>>& in, const Relief<F>& relief, const Height& height_of) {
  const auto h = [&](int dx, int dy) { return height_of(in(dx, dy)); };
  const F falling = h(-1, -1) - h(1, 1), rising = h(-1, 1) - h(1, -1);
  const Position<F> normal{(falling + rising) + (h(-1, 0) - h(1, 0)), (rising - falling) + (h(0, 1) - h(0, -1)),
                           relief.flatness};
  const Position<F> products = normal * relief.light;
  return max((products.x + products.y + products.z) / length(normal), 0);
}

struct GreyRelief {
  template <class F>
  static Rgba<F> pixel(Window<Rgba<F>> in, Relief<F> relief) {
    const F shade = shade_of(in, relief, [](const Rgba<F>& grey) { return grey.r * grey.a; });
    return {shade, shade, shade, in(0, 0).a};
  }
};

struct ShadedColours {
  template <class F>
  static Rgba<F> pixel(Window<Rgba<F>> in, Relief<F> relief) {
    const F shade = shade_of(in, relief, [](const Rgba<F>& c) { return (c.r + c.g + c.b) * c.a; });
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

    const double azimuth = params.number("azimuth") * std::numbers::pi / 180;
    const double elevation = params.number("elevation") * std::numbers::pi / 180;
    const Relief<Constant> relief{.light = {std::cos(azimuth) * std::cos(elevation),
                                            std::sin(azimuth) * std::cos(elevation), std::sin(elevation)},
                                  .flatness = 1.0 / static_cast<double>(params.integer("depth"))};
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
