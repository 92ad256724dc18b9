#include "ops/arithmetic/operands.hpp"
#include "ops/volume/value_range.hpp"

#include <kiln/engine/formula.hpp>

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
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> low, Rgba<F> scale) {
    return {(in.r - low.r) * scale.r, (in.g - low.g) * scale.g, (in.b - low.b) * scale.b, (in.a - low.a) * scale.a};
  }

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    if (!input.bounds().bounded()) return input;
    const Light light = node.params().boolean("perceptual") ? Light::encoded : Light::linear;
    const Format format = input.format().working(light, Alpha::straight);
    std::vector<volume::ValueRange> ranges = volume::channel_ranges(node, {input, format});
    if (node.params().boolean("keep-colors")) ranges.assign(ranges.size(), volume::enclosing(ranges));

    // Stretching a colour that is all but flat would only show its noise.
    const float least_span = format.is_data() ? std::numeric_limits<float>::min() : 1e-3f;
    std::vector<float> lows_and_scales{0, 0, 0, 0, 1, 1, 1, 1};
    for (std::size_t c = 0; c < ranges.size(); ++c) {
      const double span = double{ranges[c].high} - ranges[c].low;
      if (span < least_span) continue;
      lows_and_scales[c] = ranges[c].low;
      lows_and_scales[4 + c] = static_cast<float>(1 / span);
    }
    const Wire stretched =
        node.add_point(formula_of<StretchContrast>(), {{{input, format}}, format, std::move(lows_and_scales)});
    return format.is_data() ? arithmetic::with_full_scale(stretched, 1) : stretched;
  }
};

const RegisterOp<StretchContrast> stretch_contrast;

}  // namespace
}  // namespace kiln::colour
