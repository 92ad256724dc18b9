#include "ops/colour/models.hpp"
#include "ops/texture/normals.hpp"

#include <kiln/engine/stencil_op.hpp>

namespace kiln::edge {
namespace {

template <class F>
struct NormalEncoding {
  /// From the difference of two opposite neighbours to a slope.
  F scale_x, scale_y;
  /// The numbers of the channels that get x and y.
  F x_channel, y_channel;
  /// The value that stands for a z of 0.
  F z_zero;
};

struct NormalMap {
  static constexpr OpInfo info{
      .name = "normal-map",
      .summary = "Turns heights, where bright is high, into the colours of their surface normals.",
      .tolerance = 1e-4};  // scale magnifies the error of the input's conversion
  // clang-format off
  static constexpr Param params[]{
      {.name = "scale", .initial = 10, .min = 0, .unit = "pixels", .example = 2, .doc = "The height of white."},
      {.name = "x-component", .type = ParamType::choice, .initial = "red", .choices = "red green blue",
       .doc = "The channel for x, which points to the right."},
      {.name = "y-component", .type = ParamType::choice, .initial = "green", .choices = "red green blue",
       .doc = "The channel for y, which points down. If x has that channel, y takes the next. z gets the third."},
      {.name = "flip-x", .type = ParamType::boolean, .initial = false, .doc = "Makes x point to the left."},
      {.name = "flip-y", .type = ParamType::boolean, .initial = false, .doc = "Makes y point up."},
      {.name = "full-z", .type = ParamType::boolean, .initial = false,
       .doc = "Stores z as it is. Otherwise -1 to 1 becomes 0 to 1, as for x and y."},
      {.name = "tileable", .type = ParamType::boolean, .initial = false,
       .doc = "Takes the input to repeat, so that the result has no seams when it is tiled."}};
  // clang-format on

  template <class F>
  static Rgba<F> pixel(Window<Rgba<F>> in, NormalEncoding<F> encoding) {
    const Position<F> normal{(in(-1, 0).r - in(1, 0).r) * encoding.scale_x,
                             (in(0, -1).r - in(0, 1).r) * encoding.scale_y, 1};
    const Position<F> unit = normal * (1 / length(normal));
    const auto stored = [&](const F& component) {
      return where(component == 0, F{texture::zero_component}, 0.5f + 0.5f * component);
    };
    const auto channel = [&](float number) {
      return where(encoding.x_channel == number, stored(unit.x),
                   where(encoding.y_channel == number, stored(unit.y), mix(encoding.z_zero, 1, unit.z)));
    };
    return {channel(0), channel(1), channel(2), in(0, 0).a};
  }

  static Wire expand(Expansion& node) {
    // Every slope is a wall long before this scale, and the square of a larger one could overflow.
    constexpr double steepest = 1e15;
    const Params& params = node.params();
    Format grey = colour::colour_input(node, Light::encoded), format = grey;
    grey.colours = 1;
    format.colours = 3;
    const bool loops = params.boolean("tileable") && node.input().bounds().bounded();

    const double scale = std::min(params.number("scale"), steepest) / 2;
    const int x_channel = params.choice<int>("x-component"), y_channel = params.choice<int>("y-component");
    const NormalEncoding<Constant> encoding{.scale_x = params.boolean("flip-x") ? -scale : scale,
                                            .scale_y = params.boolean("flip-y") ? -scale : scale,
                                            .x_channel = x_channel,
                                            .y_channel = y_channel == x_channel ? (y_channel + 1) % 3 : y_channel,
                                            .z_zero = params.boolean("full-z") ? 0 : 0.5};
    return texture::noted_as_normals(
        add_stencil(node, stencil_of<NormalMap>(),
                    {{{node.input(), grey, loops ? Edge::loop : Edge::clamp}}, format, constants_of(encoding)}));
  }
};

const RegisterOp<NormalMap> normal_map;

}  // namespace
}  // namespace kiln::edge
