// The tone mapping of Reinhard and Devlin, "Dynamic Range Reduction Inspired by Photoreceptor Physiology" (2005).

#include "ops/colour/components.hpp"
#include "ops/volume/value_range.hpp"

#include <limits>

namespace kiln::tone {
namespace {

/// It is added to a luminance before its logarithm is taken, so that black counts too.
constexpr float darkest_luminance = 2.3e-5f;

template <class F>
struct LuminanceWeights {
  F red, green, blue;

  F of(const Rgba<F>& colour) const { return red * colour.r + green * colour.g + blue * colour.b; }
};

/// The logarithm of the luminance, and then the colour.
struct WithLogLuminance {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, LuminanceWeights<F> luminance) {
    return {log(max(luminance.of(in), 0) + darkest_luminance), in.r, in.g, in.b};
  }
};

/// One pixel with the mean colour, and with the contrast exponent in the place of alpha.
struct MeanAndContrast {
  /// The table holds the sums of the first `terms` channels of WithLogLuminance. The mean of any other is taken as 0.
  template <class F>
  static Rgba<F> pixel(Position<F> /*at*/, F pixels, F terms, F darkest, F brightest, Table<F> sums) {
    const auto mean = [&](float term) { return where(terms > term, (sums[term] + sums[terms + term]) / pixels, 0); };
    const F low = log(max(darkest, 0) + darkest_luminance), high = log(brightest);
    const F key = where(high > low, clamp((high - mean(0)) / (high - low), 0, 1), 1);
    return {mean(1), mean(2), mean(3), 0.3f + 0.7f * pow(key, 1.4f)};
  }
};

/// The response of a photoreceptor to each channel. It is NaN where there is no light, so that the range leaves it out.
struct Response {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, LuminanceWeights<F> luminance, F brightness, F chromatic, F light, Rgba<F> scene) {
    const F local = luminance.of(in), global = luminance.of(scene), contrast = scene.a;
    const F dimming = exp(-brightness * contrast);
    const auto response = [&](const F& c, const F& mean) {
      const F adaptation = mix(mix(global, mean, chromatic), mix(local, c, chromatic), light);
      // The magnitude keeps the divisor positive for colours outside the gamut.
      return where(local > 0, c / (abs(c) + dimming * pow(adaptation, contrast)),
                   std::numeric_limits<float>::quiet_NaN());
    };
    return {response(in.r, scene.r), response(in.g, scene.g), response(in.b, scene.b), in.a};
  }
};

struct NormaliseResponse {
  template <class F>
  static F channel(F response, F least, F greatest) {
    constexpr float least_span = 1e-6f;
    const F span = greatest - least;
    return where(isnan(response), 0, where(span > least_span, (response - least) * (1 / span), response));
  }
};

struct Reinhard05 {
  static constexpr OpInfo info{.name = "reinhard05",
                               .summary = "Compresses a high dynamic range into 0 to 1, as the eye's receptors do.",
                               .tolerance = 1e-4};
  // clang-format off
  static constexpr Param params[]{
      {.name = "brightness", .initial = 0, .min = -100, .max = 100, .example = -2,
       .doc = "Higher values brighten. Useful ones lie from -8 to 8."},
      {.name = "chromatic", .initial = 0, .min = 0, .max = 1, .example = 0.8,
       .doc = "At 0 all channels adapt to the luminance. At 1 each adapts to itself, which removes a colour cast."},
      {.name = "light", .initial = 1, .min = 0, .max = 1, .example = 0.3,
       .doc = "At 0 a pixel adapts to the mean of the image, and at 1 to its own light."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Params& given = node.params();
    const Format format = colour::colour_input(node, Light::linear), numbers = colour::components_format();
    const Reading input{node.input(), format};
    const std::array<float, 9>& to_xyz = format.colour_space().to_xyz;
    const LuminanceWeights<Constant> weights{to_xyz[3], to_xyz[4], to_xyz[5]};

    const Wire luminances = volume::add_range(node, {node.input(), {.colours = 1}});
    // Sums are slow, and pixels that adapt only to their own light have no use for the mean colour.
    const Format summed{.colours = given.number("light") < 1 ? 4 : 1, .light = Light::data};
    const Wire terms = node.add_point(formula_of<WithLogLuminance>(), {{input}, summed, constants_of(weights)});
    const Wire sums = node.add_reduction({.fold = Reduction::Fold::sum, .values = Reading{terms, summed}});
    const Wire scene = node.add_point(formula_of<MeanAndContrast>(),
                                      {.format = numbers,
                                       .constants = constants_of(node.input().bounds().pixels(), summed.colours),
                                       .bounds = Region{.width = 1, .height = 1},
                                       .computed_constants = luminances,
                                       .computed_table = sums});

    const std::vector<float> constants =
        constants_of(weights, given.number("brightness"), given.number("chromatic"), given.number("light"));
    const Reading response{
        node.add_point(formula_of<Response>(),
                       {.inputs = {input}, .format = format, .constants = constants, .computed_constants = scene}),
        format};
    return node.add_point(
        formula_of<NormaliseResponse>(),
        {.inputs = {response}, .format = format, .computed_constants = volume::add_range(node, response)});
  }
};

const RegisterOp<Reinhard05> reinhard05;

}  // namespace
}  // namespace kiln::tone
