#include "ops/arithmetic/operands.hpp"

#include <algorithm>

namespace kiln::tone {
namespace {

struct StretchBetween {
  static constexpr OpInfo info{
      .name = "remap", .summary = "Scales each pixel so that one image's value there becomes 0, and another's 1."};
  static constexpr NamedInput inputs[]{
      {.name = "input", .doc = "The image to scale."},
      {.name = "aux", .doc = "The values that become 0."},
      {.name = "aux2", .doc = "The values that become 1. Where they are within 0.0001 of aux, nothing changes."}};

  template <class F>
  static F channel(F in, F low, F high) {
    constexpr float least_span = 1e-4f;
    return where(abs(high - low) > least_span, (in - low) / (high - low), in);
  }

  static Wire expand(Expansion& node) {
    const Wire &input = node.input(), &low = node.aux(), &high = node.input("aux2");
    const bool is_data = input.format().is_data() && low.format().is_data() && high.format().is_data();
    Format format = input.format().working(Light::linear, Alpha::straight);
    for (const Wire& image : {input, low, high}) {
      if (!is_data) require_colour(image);
      format.colours = std::max(format.colours, image.format().colours);
      // Beyond the input, a picture is transparent.
      if (!is_data && !arithmetic::covers(input.bounds(), image.bounds())) format.alpha = Alpha::straight;
    }
    const Wire scaled =
        node.add_point(formula_of<StretchBetween>(), {{{input, format}, {low, format}, {high, format}}, format});
    return is_data ? arithmetic::with_full_scale(scaled, 1) : scaled;
  }
};

const RegisterOp<StretchBetween> stretch_between;

}  // namespace
}  // namespace kiln::tone
