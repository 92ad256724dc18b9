#include "ops/colour/colour_range.hpp"

#include <kiln/engine/point_op.hpp>

namespace kiln {
namespace {

struct BrightnessContrast {
  static constexpr OpInfo info{.name = "brightness-contrast",
                               .summary = "Stretches linear values about 0.5, and then shifts them.",
                               .unit_range = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "contrast", .initial = 1, .min = -5, .max = 5, .example = 1.4, .doc = "The factor of the stretch."},
      {.name = "brightness", .initial = 0, .example = 0.1, .doc = "What is added; on colour, from -3 to 3."}};
  // clang-format on

  static std::vector<float> prepare(const Expansion& node) {
    const double contrast = node.params().number("contrast");
    const double shift = value_within(node, "brightness", 3) + 0.5 * (1 - contrast);
    return {static_cast<float>(contrast), static_cast<float>(shift)};
  }

  template <class F>
  static F channel(F c, F contrast, F shift) {
    return c * contrast + shift;
  }
};

const RegisterPointOp<BrightnessContrast> brightness_contrast;

}  // namespace
}  // namespace kiln
