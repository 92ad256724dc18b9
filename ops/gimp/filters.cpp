// The point ops that GIMP adds to GEGL's.

#include "ops/colour/models.hpp"
#include "ops/gimp/luminance.hpp"

#include <kiln/engine/point_op.hpp>

namespace kiln::gimp {
namespace {

struct ThresholdAlpha {
  static constexpr OpInfo info{.name = "gimp:threshold-alpha",
                               .summary = "Makes each pixel either opaque or transparent.",
                               .discontinuous = true};
  static constexpr Param params[]{{.name = "value",
                                   .initial = 0.5,
                                   .min = 0,
                                   .max = 1,
                                   .example = 0.8,
                                   .doc = "A pixel whose alpha is above this becomes opaque."}};

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F level) {
    return {in.r, in.g, in.b, where(in.a > level, F{1}, 0)};
  }

  static Wire expand(Expansion& node) {
    Format format = colour::colour_input(node, node.input().format().light);
    format.alpha = Alpha::straight;
    return node.add_point(formula_of<ThresholdAlpha>(),
                          {{{node.input(), format}}, format, constants_of(node.params().number("value"))});
  }
};

struct SemiFlatten {
  static constexpr OpInfo info{.name = "gimp:semi-flatten",
                               .summary = "Lays translucent pixels over a colour, and leaves transparent ones clear.",
                               .discontinuous = true};
  static constexpr Param params[]{{.name = "color",
                                   .type = ParamType::colour,
                                   .initial = "white",
                                   .example = "#3060c0",
                                   .doc = "The background that the picture is meant for."}};

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> background) {
    Rgba<F> flat = background + (in - background) * in.a;
    flat.a = 1;
    return where(in.a > 0 && in.a < 1, flat, in);
  }

  static Wire expand(Expansion& node) {
    const Colour background = node.params().colour("color");
    const bool tints = !background.is_grey() && node.input().format().has_alpha();
    const Format format = colour::coloured_if(tints, colour::colour_input(node, Light::linear));
    return node.add_point(formula_of<SemiFlatten>(),
                          {{{node.input(), format}}, format, constants_of(colour_constant(background, format))});
  }
};

struct Desaturate {
  enum class Measure : std::uint8_t { luminance, luma, lightness, average, value };

  static constexpr OpInfo info{.name = "gimp:desaturate",
                               .summary = "Makes the colours grey by one of five measures, and keeps the channels."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "mode", .type = ParamType::choice, .initial = "luminance", .choices = "luminance luma lightness average value",
       .doc = "Luminance weighs linear light, and luma encoded values. Lightness is that of HSL, and value that of HSV."}};
  // clang-format on

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> weights, F weight_of_greatest, F weight_of_least) {
    const F grey = weighted_sum(in, weights) + colour::greatest_channel(in) * weight_of_greatest +
                   colour::least_channel(in) * weight_of_least;
    return {grey, grey, grey, in.a};
  }

  static std::vector<float> weights_for(Measure measure, const Format& format) {
    constexpr float third = 1.0f / 3;
    if (measure == Measure::lightness) return constants_of(Rgba<Constant>{}, 0.5, 0.5);
    if (measure == Measure::value) return constants_of(Rgba<Constant>{}, 1, 0);
    if (measure == Measure::average) return constants_of(Rgba<Constant>{third, third, third, 0}, 0, 0);
    return constants_of(luminance_weights(format), 0, 0);
  }

  static Wire expand(Expansion& node) {
    const auto measure = node.params().choice<Measure>("mode");
    const Format format = colour::colour_input(node, measure == Measure::luminance ? Light::linear : Light::encoded);
    return node.add_point(formula_of<Desaturate>(), {{{node.input(), format}}, format, weights_for(measure, format)});
  }
};

struct Colorize {
  static constexpr OpInfo info{
      .name = "gimp:colorize",
      .summary = "Gives all pixels one hue and saturation, with their luminance as lightness."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "hue", .initial = 0.5, .min = 0, .max = 1, .unit = "turns", .example = 0.08,
       .doc = "The hue of HSL, from red towards yellow."},
      {.name = "saturation", .initial = 0.5, .min = 0, .max = 1, .example = 0.8, .doc = "The saturation of HSL."},
      {.name = "lightness", .initial = 0, .min = -1, .max = 1, .example = -0.2,
       .doc = "How far all pixels move towards white, or towards black if it is negative."},
      {.name = "color", .type = ParamType::colour, .example = "#c06030",
       .doc = "Supplies those of hue, saturation and lightness that are not set."}};
  // clang-format on

  template <class F>
  struct Settings {
    F hue, saturation, lightness;
    /// These are 1 for each of the three that the colour supplies.
    F takes_hue, takes_saturation, takes_lightness;
    Rgba<F> encoded_colour, weights;
  };

  /// As in GIMP, the RGB of HSL counts as linear light.
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Settings<F> given) {
    const colour::Hsl<F> model = colour::hsl_of(given.encoded_colour);
    const F shift = where(given.takes_lightness > 0, 2 * model.lightness - 1, given.lightness);
    const F luminance = weighted_sum(in, given.weights);
    return colour::rgb_of(colour::Hsl<F>{where(given.takes_hue > 0, model.hue, given.hue),
                                         where(given.takes_saturation > 0, model.saturation, given.saturation),
                                         luminance + shift * where(shift > 0, 1 - luminance, luminance)},
                          in.a);
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const Format format = colour::coloured_if(true, colour::colour_input(node, Light::linear));
    const auto takes = [&](std::string_view name) { return params.has("color") && !params.is_set(name); };
    const Settings<Constant> settings{
        params.number("hue"),
        params.number("saturation"),
        params.number("lightness"),
        takes("hue"),
        takes("saturation"),
        takes("lightness"),
        colour_constant(params.has("color") ? params.colour("color") : Colour{}, {.light = Light::encoded}),
        luminance_weights(format)};
    return node.add_point(formula_of<Colorize>(), {{{node.input(), format}}, format, constants_of(settings)});
  }
};

const RegisterOp<ThresholdAlpha> threshold_alpha;
const RegisterOp<SemiFlatten> semi_flatten;
const RegisterOp<Desaturate> desaturate;
const RegisterOp<Colorize> colorize;

}  // namespace
}  // namespace kiln::gimp
