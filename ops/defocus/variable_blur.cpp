// A Gaussian whose size differs from pixel to pixel, as a blend between a few of fixed sizes.

#include "ops/defocus/params.hpp"
#include "ops/defocus/piecewise_blend.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::defocus {
namespace {

struct VariableBlur {
  static constexpr OpInfo info{.name = "variable-blur", .summary = "Blurs with a Gaussian whose size follows a mask."};
  static constexpr const auto& inputs = masked_inputs;
  // clang-format off
  static constexpr Param params[]{
      {.name = "radius", .initial = 10, .min = 0, .max = largest_radius, .unit = "pixels", .example = 0.9,
       .doc = "The standard deviation where the mask is white."},
      linear_mask_param,
      high_quality_param};
  // clang-format on

  static Wire expand(Expansion& node) {
    // The eye tells small blurs apart more easily than large ones, so the levels crowd towards the sharp end.
    constexpr double gamma = 1.5, most_levels = 16;
    const Wire& input = node.input();
    const double radius = node.params().number("radius");
    if (radius == 0 || input.bounds().empty()) return input;
    const auto blurred = [&](double std_dev) {
      return node.add("gaussian-blur", {input}, {{"std-dev-x", std_dev}, {"std-dev-y", std_dev}});
    };
    if (!node.optional_aux()) return blurred(radius);

    const double wanted = node.params().boolean("high-quality") ? most_levels : std::ceil(std::log2(radius) + 3);
    const auto count = static_cast<std::size_t>(std::clamp(wanted, 2.0, most_levels));
    std::vector levels{input};
    while (levels.size() < count) levels.push_back(blurred(radius * place_of_level(levels.size(), count, gamma)));
    return add_piecewise_blend(node, mask_reading(node, node.aux()), levels, gamma, Beyond::held,
                               input.format().working(Light::linear, Alpha::premultiplied), input.bounds());
  }
};

const RegisterOp<VariableBlur> variable_blur;

}  // namespace
}  // namespace kiln::defocus
