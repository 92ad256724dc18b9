#include "ops/arithmetic/operands.hpp"
#include "ops/volume/value_range.hpp"

#include <kiln/engine/formula.hpp>

#include <limits>

namespace kiln::colour {
namespace {

struct StretchContrast {
  static constexpr OpInfo info{.name = "stretch-contrast",
                               .summary = "Scales the values of the whole image to run from 0 to 1.",
                               .unit_range = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "keep-colors", .type = ParamType::boolean, .initial = true,
       .doc = "Scales all channels alike. Otherwise each fills the range, which removes a colour cast."},
      {.name = "perceptual", .type = ParamType::boolean, .initial = false,
       .doc = "Scales encoded values, not linear light."}};
  // clang-format on

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F least_span, Rgba<F> least, Rgba<F> greatest) {
    const auto stretched = [&](F value, F low, F high) {
      // The difference of the halves cannot overflow.
      return where(high - low >= least_span, (value - low) * (0.5f / (high * 0.5f - low * 0.5f)), value);
    };
    return {stretched(in.r, least.r, greatest.r), stretched(in.g, least.g, greatest.g),
            stretched(in.b, least.b, greatest.b), stretched(in.a, least.a, greatest.a)};
  }

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    if (!input.bounds().bounded()) return input;
    const Light light = node.params().boolean("perceptual") ? Light::encoded : Light::linear;
    const Format format = input.format().working(light, Alpha::straight);
    const Wire ranges = volume::add_channel_ranges(node, {input, format}, node.params().boolean("keep-colors"));

    // Stretching a colour that is all but flat would only show its noise.
    const float least_span = format.is_data() ? std::numeric_limits<float>::min() : 1e-3f;
    const Wire stretched = node.add_point(
        formula_of<StretchContrast>(),
        {.inputs = {{input, format}}, .format = format, .constants = {least_span}, .computed_constants = ranges});
    return format.is_data() ? arithmetic::with_full_scale(stretched, 1) : stretched;
  }
};

const RegisterOp<StretchContrast> stretch_contrast;

}  // namespace
}  // namespace kiln::colour
