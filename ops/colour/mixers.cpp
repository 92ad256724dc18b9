// The ops whose channels are weighted sums of the input's.

#include "ops/colour/models.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::colour {
namespace {

using Weights = std::array<double, 3>;
/// The weights of the new red, green and blue.
using Mixture = std::array<Weights, 3>;

double total(const Weights& weights) { return weights[0] + weights[1] + weights[2]; }

struct MixChannels {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F rr, F rg, F rb, F gr, F gg, F gb, F br, F bg, F bb) {
    return {rr * in.r + rg * in.g + rb * in.b, gr * in.r + gg * in.g + gb * in.b, br * in.r + bg * in.g + bb * in.b,
            in.a};
  }
};

Wire mix_channels(Expansion& node, Format format, const Mixture& mixture) {
  if (total(mixture[0]) != total(mixture[1]) || total(mixture[1]) != total(mixture[2])) format.colours = 3;
  std::vector<float> constants;
  for (const Weights& row : mixture) constants.insert(constants.end(), row.begin(), row.end());
  return apply_in(node, format, formula_of<MixChannels>(), std::move(constants));
}

constexpr Param preserve_param{.name = "preserve-luminosity",
                               .type = ParamType::boolean,
                               .initial = false,
                               .doc = "Scales each three weights to a sum of 1 or -1, unless their sum is 0."};

Weights weights_named(const Params& params, const char* red, const char* green, const char* blue) {
  Weights weights{params.number(red), params.number(green), params.number(blue)};
  const double sum = std::abs(total(weights));
  // Decimal fractions that cancel, such as 0.1, 0.2 and -0.3, leave a rounding error.
  if (params.boolean(preserve_param.name) && sum > 1e-9) {
    for (double& weight : weights) weight /= sum;
  }
  return weights;
}

constexpr Param gain_param(const char* name, double initial, double example, const char* doc) {
  return {.name = name, .initial = initial, .min = -2, .max = 2, .example = example, .doc = doc};
}

struct ChannelMixer {
  static constexpr OpInfo info{.name = "channel-mixer",
                               .summary = "Makes each of red, green and blue a weighted sum of all three."};
  static constexpr Param params[]{preserve_param,
                                  gain_param("rr-gain", 1, 0.2, "The weight of red in the new red."),
                                  gain_param("rg-gain", 0, 0.9, "The weight of green in the new red."),
                                  gain_param("rb-gain", 0, -0.1, "The weight of blue in the new red."),
                                  gain_param("gr-gain", 0, 0.1, "The weight of red in the new green."),
                                  gain_param("gg-gain", 1, 0.2, "The weight of green in the new green."),
                                  gain_param("gb-gain", 0, 0.7, "The weight of blue in the new green."),
                                  gain_param("br-gain", 0, 0.8, "The weight of red in the new blue."),
                                  gain_param("bg-gain", 0, -0.1, "The weight of green in the new blue."),
                                  gain_param("bb-gain", 1, 0.3, "The weight of blue in the new blue.")};

  static Wire expand(Expansion& node) {
    const Params& given = node.params();
    return mix_channels(
        node, colour_input(node, Light::linear),
        {weights_named(given, "rr-gain", "rg-gain", "rb-gain"), weights_named(given, "gr-gain", "gg-gain", "gb-gain"),
         weights_named(given, "br-gain", "bg-gain", "bb-gain")});
  }
};

struct MonoMixer {
  static constexpr OpInfo info{.name = "mono-mixer",
                               .summary = "Makes grey from a weighted sum of red, green and blue."};
  static constexpr Param params[]{
      preserve_param,
      {.name = "red", .initial = 0.333, .min = -5, .max = 5, .example = 0.9, .doc = "The weight of red."},
      {.name = "green", .initial = 0.333, .min = -5, .max = 5, .example = 0.3, .doc = "The weight of green."},
      {.name = "blue", .initial = 0.333, .min = -5, .max = 5, .example = -0.2, .doc = "The weight of blue."}};

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F red, F green, F blue) {
    const F grey = red * in.r + green * in.g + blue * in.b;
    return {grey, grey, grey, in.a};
  }

  static Wire expand(Expansion& node) {
    const Format format = colour_input(node, Light::linear);
    Format grey = format;
    grey.colours = 1;
    const Weights weights = weights_named(node.params(), "red", "green", "blue");
    return node.add_point(formula_of<MonoMixer>(),
                          {{{node.input(), format}}, grey, std::vector<float>(weights.begin(), weights.end())});
  }
};

struct Gray {
  static constexpr OpInfo info{.name = "gray", .aliases = "grey", .summary = "Keeps only the luminance."};

  static Wire expand(Expansion& node) {
    Format grey = colour_input(node, Light::linear);
    grey.colours = 1;
    return node.add_copy(node.input(), grey, node.input().bounds());
  }
};

struct Sepia {
  static constexpr OpInfo info{.name = "sepia", .summary = "Tones the image brown, like an old print."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "scale", .initial = 1, .min = 0, .max = 1, .example = 0.8, .doc = "The strength; 0 changes nothing."},
      {.name = "srgb", .type = ParamType::boolean, .initial = true, .doc = "Mixes encoded values, not linear light."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    // The matrix of W3C's Filter Effects.
    Mixture mixture{{{0.393, 0.769, 0.189}, {0.349, 0.686, 0.168}, {0.272, 0.534, 0.131}}};
    const double scale = node.params().number("scale");
    for (std::size_t row = 0; row < mixture.size(); ++row) {
      for (double& weight : mixture.at(row)) weight *= scale;
      mixture.at(row).at(row) += 1 - scale;
    }
    const Format linear = colour_input(node, Light::linear);
    return mix_channels(node, node.params().boolean("srgb") ? with_srgb_curve(linear) : linear, mixture);
  }
};

/// The colour of a black body over that of one at 6500 K, at equal luminance, in linear sRGB. These polynomials in
/// octaves from 4000 K are fitted to the gains that GEGL gives from 1000 to 12000 K, within 0.04%.
Weights black_body(double kelvin) {
  constexpr std::array<std::array<double, 9>, 3> terms{{
      {1.354977, -0.686556, 0.302131, -0.0691805, 0.0052478, 0.0015516, -0.0007185, 0.0003477, -0.0001004},
      {0.9393634, 0.1454532, -0.1050189, 0.0321025, -0.002002, -0.0021048, 0.00075, 0.0000196, -0.0000493},
      {0.5150633, 0.6648775, 0.1023029, -0.0887126, -0.0110416, 0.0125401, 0.0016098, -0.0012051, -0.0002674},
  }};
  const double octaves = std::log2(kelvin / 4000);
  Weights colour{};
  for (std::size_t c = 0; c < colour.size(); ++c) {
    for (auto term = terms.at(c).rbegin(); term != terms.at(c).rend(); ++term) {
      colour.at(c) = colour.at(c) * octaves + *term;
    }
  }
  return colour;
}

struct ColourTemperature {
  static constexpr OpInfo info{.name = "color-temperature",
                               .summary = "Balances white from light of one temperature to light of another."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "original-temperature", .initial = 6500, .min = 1000, .max = 12000, .unit = "K", .example = 4500,
       .doc = "The light that the picture is balanced for. Lower is warmer."},
      {.name = "intended-temperature", .initial = 6500, .min = 1000, .max = 12000, .unit = "K", .example = 9000,
       .doc = "The light to balance it for. Higher is warmer."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    // Below 1900 K a black body leaves sRGB's gamut, so its blue passes through zero.
    constexpr double least = 1e-6, most_gain = 100;
    const Weights from = black_body(node.params().number("original-temperature"));
    const Weights to = black_body(node.params().number("intended-temperature"));
    Mixture gains{};
    for (std::size_t c = 0; c < gains.size(); ++c) {
      gains.at(c).at(c) = std::min(std::max(from.at(c), least) / std::max(to.at(c), least), most_gain);
    }
    return mix_channels(node, colour_input(node, Light::linear), gains);
  }
};

const RegisterOp<ChannelMixer> channel_mixer;
const RegisterOp<MonoMixer> mono_mixer;
const RegisterOp<Gray> gray;
const RegisterOp<Sepia> sepia;
const RegisterOp<ColourTemperature> colour_temperature;

}  // namespace
}  // namespace kiln::colour
