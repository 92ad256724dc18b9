#include "ops/colour/models.hpp"
#include "ops/edge/shading.hpp"
#include "ops/transform/move.hpp"

#include <kiln/engine/stencil_op.hpp>

#include <numbers>

namespace kiln::edge {
namespace {

/// The height that a pixel of the map stands for. `type` is the place of that choice.
struct BumpHeight {
  template <class F>
  static Rgba<F> pixel(Rgba<F> map, F waterlevel, F type, F sign) {
    constexpr float steps = 2047;
    const F level = floor(steps * mix(waterlevel, clamp(map.r, 0, 1), clamp(map.a, 0, 1))) * (1 / steps);
    const F wave = 0.5f - 0.5f * cos(level * std::numbers::pi_v<float>);
    const F height = sign * where(type == 0, level, where(type == 1, sqrt(level * (2 - level)), wave));
    return {height, height, height, 1};
  }
};

/// How much more light a pixel gets than flat ground would. So the zeros outside the map are flat ground.
struct ExtraShade {
  template <class F>
  static F channel(Window<F> heights, Relief<F> relief) {
    return shade_of(relief, heights) - relief.light.z;
  }
};

struct BumpMap {
  static constexpr OpInfo info{.name = "bump-map",
                               .summary = "Lights the picture as if it lay on the relief in aux, where bright is high.",
                               .aux = Pad::optional,
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "type", .type = ParamType::choice, .initial = "linear", .choices = "linear spherical sinusodial sinusoidal",
       .doc = "The curve from the map's grey to a height. The last two are one curve, and the first of them is GEGL's spelling."},
      {.name = "compensate", .type = ParamType::boolean, .initial = true,
       .doc = "Brightens the result so that flat ground keeps its colour."},
      {.name = "invert", .type = ParamType::boolean, .initial = false, .doc = "Makes dark high."},
      {.name = "tiled", .type = ParamType::boolean, .initial = false,
       .doc = "Repeats the map. Otherwise the ground around it is flat."},
      {.name = "azimuth", .initial = 135, .min = 0, .max = 360, .unit = "degrees", .example = 20,
       .doc = "Where the light comes from, anticlockwise from the right."},
      {.name = "elevation", .initial = 45, .min = 0.5, .max = 90, .unit = "degrees", .example = 25,
       .doc = "The light's angle above the picture."},
      {.name = "depth", .type = ParamType::integer, .initial = 3, .min = 1, .max = 65, .example = 12,
       .doc = "How steep the relief is."},
      {.name = "offset-x", .type = ParamType::integer, .initial = 0, .min = -20000, .max = 20000, .unit = "pixels",
       .example = 5, .doc = "Moves the map to the left."},
      {.name = "offset-y", .type = ParamType::integer, .initial = 0, .min = -20000, .max = 20000, .unit = "pixels",
       .example = -3, .doc = "Moves the map up."},
      {.name = "waterlevel", .initial = 0, .min = 0, .max = 1, .example = 0.5,
       .doc = "The grey that the map's clear pixels stand for."},
      {.name = "ambient", .initial = 0, .min = 0, .max = 1, .example = 0.4,
       .doc = "The share of the shadows that is filled with light."}};
  // clang-format on
  static constexpr int inputs = 2;

  template <class F>
  static F channel(F in, F extra_shade, F flat_shade, F ambient, F gain) {
    return in * ((flat_shade + extra_shade + ambient * max(-extra_shade, 0)) * gain);
  }

  /// The result of ExtraShade, moved under the picture.
  static Reading extra_shade_of(Expansion& node, const Relief<Constant>& relief) {
    const Params& params = node.params();
    const Wire& map = node.aux();
    require_colour(map);
    const Format grey{.colours = 1, .alpha = Alpha::straight, .light = Light::encoded, .space = map.format().space};
    const Format numbers{.colours = 1, .light = Light::data};
    const Wire heights = node.add_point(
        formula_of<BumpHeight>(),
        {{{map, grey}},
         numbers,
         constants_of(params.number("waterlevel"), params.choice<int>("type"), params.boolean("invert") ? -1 : 1)});

    const bool is_tiled = params.boolean("tiled") && map.bounds().bounded() && !map.bounds().empty();
    const Wire shade =
        add_stencil(node, stencil_of<ExtraShade>(),
                    {{{heights, numbers, is_tiled ? Edge::loop : Edge::clamp}}, numbers, constants_of(relief)});
    const auto to_map = transform::Matrix::translation(static_cast<double>(params.integer("offset-x")),
                                                       static_cast<double>(params.integer("offset-y")));
    if (!is_tiled && to_map == transform::Matrix{}) return {shade, numbers};
    Region under = node.input().bounds();
    under.z = shade.bounds().z;
    under.depth = shade.bounds().depth;
    const Wire moved = transform::add_move(node, shade, is_tiled ? Edge::loop : Edge::none, to_map, under);
    return {moved.with_metadata(shade.metadata()), numbers};
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const Wire& input = node.input();
    if (!node.optional_aux() || input.bounds().empty()) return input;
    const Format format = colour::colour_input(node, Light::encoded);
    const Relief<Constant> relief = relief_of(params.number("azimuth"), params.number("elevation"),
                                              6.0 / static_cast<double>(params.integer("depth")));
    const float flat_shade = relief.light.z.value;
    return node.add_point(formula_of<BumpMap>(),
                          {.inputs = {{input, format}, extra_shade_of(node, relief)},
                           .format = format,
                           .constants = constants_of(flat_shade, params.number("ambient"),
                                                     params.boolean("compensate") ? 1 / flat_shade : 1),
                           .bounds = input.bounds()});
  }
};

const RegisterOp<BumpMap> bump_map;

}  // namespace
}  // namespace kiln::edge
