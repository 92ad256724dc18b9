// The ops that add a glow or a shadow.

#include "ops/effect/silhouette.hpp"

#include <kiln/engine/point_op.hpp>

#include <utility>

namespace kiln::effect {
namespace {

struct Bloom {
  static constexpr OpInfo info{
      .name = "bloom", .summary = "Adds a glow around the bright parts.", .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "threshold", .initial = 50, .unit = "%", .example = 70,
       .doc = "The encoded luminance at which a pixel glows at half strength."},
      {.name = "softness", .initial = 25, .min = 0, .unit = "%", .example = 10,
       .doc = "How far below the threshold the glow starts, and how far above it is whole."},
      {.name = "radius", .initial = 10, .min = 0, .max = 1500, .unit = "pixels", .example = 3,
       .doc = "The standard deviation of the glow."},
      {.name = "strength", .initial = 50, .min = 0, .unit = "%", .example = 120, .doc = "The brightness of the glow."},
      {.name = "limit-exposure", .type = ParamType::boolean, .initial = false,
       .doc = "Blends the glow as `screen` does, so that it takes nothing past white."}};
  // clang-format on
  static constexpr int inputs = 2;

  /// The light that glows.
  template <class F>
  static F channel(F in, F luminance, F start, F slope, F strength) {
    return in * strength * clamp((luminance - start) * slope, 0, 1);
  }

  static Wire expand(Expansion& node) {
    constexpr double narrowest_ramp = 1e-6;
    const Wire& input = node.input();
    require_colour(input);
    const auto share = [&](std::string_view name) { return node.params().number(name) / 100; };
    const std::vector constants{static_cast<float>(share("threshold") - share("softness")),
                                static_cast<float>(1 / std::max(2 * share("softness"), narrowest_ramp)),
                                static_cast<float>(share("strength"))};
    const Format format = input.format().working(Light::linear, Alpha::straight);
    const Format luminance{.colours = 1, .light = Light::encoded, .space = format.space};
    const Wire bright = node.add_point(formula_of<Bloom>(), {{{input, format}, {input, luminance}}, format, constants});
    const double radius = node.params().number("radius");
    const Wire glow = node.add("gaussian-blur", {bright}, {{"std-dev", radius}, {"std-dev-z", 0}});
    if (!node.params().boolean("limit-exposure")) return node.add("add", {input, glow});
    return node.add("screen", {input, node.add("rgb-clip", {glow}, {{"clip-low", false}})});
  }
};

struct Dropshadow {
  static constexpr OpInfo info{.name = "dropshadow", .summary = "Lays the input over a blurred shadow of its shape."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "x", .initial = 20, .unit = "pixels", .example = -3.5, .doc = "How far right the shadow falls."},
      {.name = "y", .initial = 20, .unit = "pixels", .example = 6, .doc = "How far down the shadow falls."},
      {.name = "radius", .initial = 10, .min = 0, .max = 1500, .unit = "pixels", .example = 2,
       .doc = "The standard deviation of the shadow's blur."},
      {.name = "grow-shape", .type = ParamType::choice, .initial = "circle", .choices = grow_shapes,
       .doc = "The shape by which the shadow grows."},
      {.name = "grow-radius", .initial = 0, .min = -100, .max = 100, .unit = "pixels", .example = 3,
       .doc = "How far the shadow grows before it is blurred. A negative radius shrinks it."},
      {.name = "color", .type = ParamType::colour, .initial = "black", .example = "#3060c0",
       .doc = "The colour of the shadow."},
      {.name = "opacity", .initial = 0.5, .min = 0, .max = 2, .example = 0.9, .doc = "Multiplies the shadow's alpha."}};
  // clang-format on
  static constexpr int inputs = 2;

  /// Both the input and the colour are premultiplied.
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> shadow, Rgba<F> colour) {
    const F seen = shadow.r * (1 - in.a);
    return {in.r + colour.r * seen, in.g + colour.g * seen, in.b + colour.b * seen, in.a + colour.a * seen};
  }

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    require_colour(input);
    if (input.bounds().empty()) return input;
    Format format = input.format().working(Light::linear, Alpha::premultiplied);
    format.alpha = Alpha::premultiplied;
    const Wire shadow = shadow_of(node);

    Colour colour = node.params().colour("color");
    colour.a *= static_cast<float>(node.params().number("opacity"));
    // A grey profile cannot describe colours.
    if (!colour.is_grey() && std::exchange(format.colours, 3) == 1) format.space = nullptr;
    const std::array<float, 4> samples = samples_of(colour, {.alpha = Alpha::premultiplied, .space = format.space});
    return node.add_point(formula_of<Dropshadow>(),
                          {{{input, format}, {shadow, shadow.format()}}, format, {samples.begin(), samples.end()}});
  }

  static Wire shadow_of(Expansion& node) {
    const Params& params = node.params();
    const Wire shape =
        grown(node, silhouette_of(node, node.input()), params.number("grow-radius"), params.text("grow-shape"));
    return softened_and_moved(node, shape, params.number("radius"), params.number("x"), params.number("y"));
  }
};

const RegisterOp<Bloom> bloom;
const RegisterOp<Dropshadow> dropshadow;

}  // namespace
}  // namespace kiln::effect
