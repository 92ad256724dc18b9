// A variable or lens blur whose mask is a white vignette on black.

#include "ops/defocus/params.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace kiln::defocus {
namespace {

struct FocusBlur {
  static constexpr OpInfo info{.name = "focus-blur",
                               .summary = "Keeps one part sharp, and blurs more and more away from it.",
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "blur-type", .type = ParamType::choice, .initial = "gaussian", .choices = "gaussian lens",
       .doc = "Whether it blurs as variable-blur or as lens-blur does."},
      {.name = "blur-radius", .initial = 25, .min = 0, .max = largest_radius, .unit = "pixels", .example = 2,
       .doc = "The radius of that blur where it is greatest."},
      highlight_factor_param,
      highlight_low_param,
      highlight_high_param,
      {.name = "shape", .type = ParamType::choice, .initial = "circle",
       .choices = "circle square diamond horizontal vertical", .doc = "The outline of the sharp part."},
      {.name = "x", .initial = 0.5, .example = 0.4, .doc = "Its centre, as a share of the width."},
      {.name = "y", .initial = 0.5, .example = 0.6, .doc = "Its centre, as a share of the height."},
      {.name = "radius", .initial = 0.75, .min = 0, .example = 0.9,
       .doc = "Where the blur becomes greatest; at 1 the shape is as wide as the image."},
      {.name = "focus", .initial = 0.25, .min = 0, .max = 1, .example = 0.5,
       .doc = "The share of the radius that stays sharp."},
      {.name = "midpoint", .initial = 0.5, .min = 0, .max = 1, .example = 0.7,
       .doc = "How far along the way between those two the blur has half its size."},
      {.name = "aspect-ratio", .initial = 0, .min = -1, .max = 1, .example = 0.3,
       .doc = "Above 0 takes this share off the shape's height, and below 0 off its width."},
      {.name = "rotation", .initial = 0, .min = -180, .max = 180, .unit = "degrees", .example = -20,
       .doc = "How far the shape is turned clockwise."},
      high_quality_param};
  // clang-format on

  static Wire add_mask(Expansion& node) {
    constexpr double steepest = 1000;
    const Params& params = node.params();
    const double midpoint = params.number("midpoint"), aspect = params.number("aspect-ratio");
    const double gamma = midpoint == 1 ? steepest : std::min(std::log(0.5) / std::log(midpoint), steepest);
    // A vignette's aspect is 1 plus the tangent of its squeeze, which counts in right angles.
    const double squeeze = std::atan2(aspect, 1 - std::abs(aspect)) / (std::numbers::pi / 2);
    const Wire black = node.add_copy(node.add("color", {}), {.colours = 1}, node.input().bounds());
    return node.add("vignette", {black},
                    {{"color", "white"},
                     {"shape", params.text("shape")},
                     {"x", params.number("x")},
                     {"y", params.number("y")},
                     {"radius", params.number("radius")},
                     {"softness", 1 - params.number("focus")},
                     {"gamma", gamma},
                     {"proportion", 0},
                     {"squeeze", squeeze},
                     {"rotation", std::fmod(params.number("rotation") + 360, 360)}});
  }

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    if (input.bounds().empty()) return input;
    if (!input.bounds().bounded()) throw Error("the input is unbounded: crop it first");
    const Params& params = node.params();
    const bool is_lens = params.text("blur-type") == "lens";
    std::vector<Setting> settings{{"radius", params.number("blur-radius")}, {"linear-mask", true}};
    for (const Param& param : is_lens ? std::vector{highlight_factor_param, highlight_low_param, highlight_high_param}
                                      : std::vector{high_quality_param}) {
      settings.push_back({std::string{param.name}, params.spelled(param.name)});
    }
    return node.add(is_lens ? "lens-blur" : "variable-blur", {input, add_mask(node)}, settings);
  }
};

const RegisterOp<FocusBlur> focus_blur;

}  // namespace
}  // namespace kiln::defocus
