// Small ops that each work in a colour model of their own.

#include "ops/colour/components.hpp"

#include <kiln/engine/point_op.hpp>

#include <cmath>
#include <limits>
#include <numbers>

namespace kiln::colour {
namespace {

struct HueChroma {
  // Near grey, added chroma magnifies the rounding error in the hue.
  static constexpr OpInfo info{.name = "hue-chroma",
                               .summary = "Shifts hue, chroma and lightness in CIE LCh.",
                               .tolerance = 1e-4,
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "hue", .initial = 0, .min = -180, .max = 180, .unit = "degrees", .example = 70,
       .doc = "How far hues turn, from red towards yellow."},
      {.name = "chroma", .initial = 0, .min = -100, .max = 100, .example = 10,
       .doc = "What is added to the chroma of all but greys."},
      {.name = "lightness", .initial = 0, .min = -100, .max = 100, .example = 5,
       .doc = "What is added to the lightness, on which white is 100."}};
  // clang-format on

  template <class F>
  static Rgba<F> pixel(Rgba<F> xyz, F cosine, F sine, F more_chroma, F more_lightness) {
    const Lab<F> lab = lab_of(xyz);
    const F chroma = chroma_of(lab);
    const F scale = where(chroma < least_chroma, 0, clamp(chroma + more_chroma, 0, max(chroma, 300)) / chroma);
    return xyz_of(Lab<F>{lab.lightness + more_lightness, (lab.a * cosine - lab.b * sine) * scale,
                         (lab.a * sine + lab.b * cosine) * scale},
                  xyz.a);
  }

  static Wire expand(Expansion& node) {
    const auto given = [&](const char* name) { return static_cast<float>(node.params().number(name)); };
    const float turn = given("hue") * std::numbers::pi_v<float> / 180;
    return apply_in(node, relative_xyz(colour_input(node, Light::linear)), formula_of<HueChroma>(),
                    {std::cos(turn), std::sin(turn), given("chroma"), given("lightness")})
        .with_recipe(HeldInLab{});
  }
};

struct ValueInvert {
  static constexpr OpInfo info{.name = "value-invert",
                               .summary = "Inverts brightness, as the value of HSV, and keeps hue and saturation.",
                               .light = Light::encoded,
                               .discontinuous = true};

  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    const F value = greatest_channel(in), scale = (1 - value) / value;
    return map_rgb(in, [&](const F& c) { return where(value == 0, 1, c * scale); });
  }
};

struct Posterize {
  static constexpr OpInfo info{.name = "posterize",
                               .summary = "Rounds encoded values to a few even steps.",
                               .discontinuous = true,
                               .unit_range = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "levels", .type = ParamType::integer, .initial = 8, .min = 1, .max = 64, .example = 3,
       .doc = "The number of steps from 0 to 1, so each channel has one level more than this."}};
  // clang-format on

  template <class F>
  static F channel(F c, F levels) {
    const F raised = c * levels + 0.5f, steps = floor(abs(raised));
    return where(raised < 0, 0 - steps, steps) / levels;
  }

  static Wire expand(Expansion& node) {
    return apply_in(node, with_srgb_curve(node.input().format()), formula_of<Posterize>(),
                    {static_cast<float>(node.params().integer("levels"))});
  }
};

struct RgbClip {
  static constexpr OpInfo info{
      .name = "rgb-clip",
      .summary = "Keeps values within limits, which are encoded if the input is encoded RGB and linear otherwise."};
  static constexpr Param params[]{
      {.name = "clip-low", .type = ParamType::boolean, .initial = true, .doc = "Whether low-limit applies."},
      {.name = "low-limit", .initial = 0, .example = 0.25, .doc = "What lower values become."},
      {.name = "clip-high", .type = ParamType::boolean, .initial = true, .doc = "Whether high-limit applies."},
      {.name = "high-limit",
       .initial = 1,
       .example = 0.7,
       .doc = "What higher values become; for data, by default its full scale."}};

  template <class F>
  static F channel(F c, F low, F high) {
    return where(c > high, high, max(c, low));
  }

  static Wire expand(Expansion& node) {
    const Format& given = node.input().format();
    const bool keeps_light = given.colours == 3 && given.alpha != Alpha::premultiplied;
    const Format format = given.working(keeps_light ? given.light : Light::linear, Alpha::straight);
    const auto limit = [&](const char* on, const char* name, float otherwise) {
      return node.params().boolean(on) ? static_cast<float>(node.params().number(name)) : otherwise;
    };
    constexpr float none = std::numeric_limits<float>::infinity();
    float high = limit("clip-high", "high-limit", none);
    if (const double white = full_scale_of(node.input().info());
        given.is_data() && white > 0 && !node.params().is_set("high-limit")) {
      high *= static_cast<float>(white);
    }
    return node.add_point(formula_of<RgbClip>(),
                          {{{node.input(), format}}, format, {limit("clip-low", "low-limit", -none), high}});
  }
};

struct ColourOverlay {
  static constexpr OpInfo info{.name = "color-overlay",
                               .summary = "Paints a colour over the image, and keeps its alpha."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "value", .type = ParamType::colour, .initial = "transparent", .example = "#ff206070",
       .doc = "The colour, whose alpha is the strength."},
      {.name = "srgb", .type = ParamType::boolean, .initial = false, .doc = "Mixes encoded values, not linear light."}};
  // clang-format on

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> paint) {
    return {mix(in.r, paint.r, paint.a), mix(in.g, paint.g, paint.a), mix(in.b, paint.b, paint.a), in.a};
  }

  static Wire expand(Expansion& node) {
    const Colour paint = node.params().colour("value");
    Format format = colour_input(node, Light::linear);
    if (!paint.is_grey()) format.colours = 3;
    if (node.params().boolean("srgb")) format = with_srgb_curve(format);
    return apply_in(node, format, formula_of<ColourOverlay>(), rgba_in(format, paint));
  }
};

struct ColourToAlpha {
  static constexpr OpInfo info{.name = "color-to-alpha",
                               .summary = "Takes a colour out, so that laying the result over it gives the input.",
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "color", .type = ParamType::colour, .initial = "white", .example = "#70a8e0",
       .doc = "The colour that becomes transparent."},
      {.name = "transparency-threshold", .initial = 0, .min = 0, .max = 1, .example = 0.1,
       .doc = "A pixel whose encoded channels are all this near the colour is transparent."},
      {.name = "opacity-threshold", .initial = 1, .min = 0, .max = 1, .example = 0.6,
       .doc = "A pixel with a channel this far from the colour is kept as it is."}};
  // clang-format on

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> key, F clear_within, F solid_from) {
    constexpr float slack = 1e-5f;
    // Of the channel that needs the most opacity.
    F opacity = 0, its_distance = 0;
    const auto weigh = [&](const F& c, const F& k) {
      const F distance = abs(c - k), room = min(where(c < k, k, 1 - k), solid_from);
      const F between = min((distance - clear_within) / (room - clear_within), 1);
      const F needed = where(distance < clear_within + slack, 0, where(distance > solid_from - slack, 1, between));
      its_distance = where(needed > opacity, distance, its_distance);
      opacity = max(opacity, needed);
    };
    weigh(in.r, key.r);
    weigh(in.g, key.g);
    weigh(in.b, key.b);
    const F stretch = where(opacity > slack, mix(1 / opacity, 1, clear_within / its_distance), 1);
    return {mix(key.r, in.r, stretch), mix(key.g, in.g, stretch), mix(key.b, in.b, stretch), in.a * opacity};
  }

  static Wire expand(Expansion& node) {
    const Colour key = node.params().colour("color");
    Format format = colour_input(node, Light::encoded);
    format.alpha = Alpha::straight;
    if (!key.is_grey()) format.colours = 3;
    std::vector<float> constants = rgba_in(format, key);
    for (const char* name : {"transparency-threshold", "opacity-threshold"}) {
      constants.push_back(static_cast<float>(node.params().number(name)));
    }
    return node.add_point(formula_of<ColourToAlpha>(), {{{node.input(), format}}, format, std::move(constants)});
  }
};

const RegisterOp<HueChroma> hue_chroma;
const RegisterPointOp<ValueInvert> value_invert;
const RegisterOp<Posterize> posterize;
const RegisterOp<RgbClip> rgb_clip;
const RegisterOp<ColourOverlay> colour_overlay;
const RegisterOp<ColourToAlpha> colour_to_alpha;

}  // namespace
}  // namespace kiln::colour
