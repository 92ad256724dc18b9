#include "ops/artistic/blur_radius.hpp"
#include "ops/colour/models.hpp"

#include <kiln/engine/formula.hpp>

namespace kiln::artistic {
namespace {

/// A logistic curve that picks out the highlights.
struct Highlights {
  template <class F>
  static F channel(F luminance, F brightness, F steepness) {
    return brightness / (1 + exp(steepness * (0.5f - luminance)));
  }
};

struct Softglow {
  static constexpr OpInfo info{.name = "softglow", .summary = "Lays a soft white glow over the highlights."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "glow-radius", .initial = 10, .min = 1, .max = 50, .unit = "pixels", .example = 4,
       .doc = "How far the glow spreads."},
      {.name = "brightness", .initial = 0.3, .min = 0, .max = 1, .example = 0.8, .doc = "The strength of the glow."},
      {.name = "sharpness", .initial = 0.85, .min = 0, .max = 1, .example = 0.2,
       .doc = "How abruptly the glow begins at middle grey."}};
  // clang-format on
  static constexpr int inputs = 2;

  /// The blend mode `screen`, except that light above white stays as it is.
  template <class F>
  static F channel(F in, F glow) {
    return in + glow * clamp(1 - in, 0, 1);
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const Format format = colour::colour_input(node, Light::linear);
    const Format luminance{.colours = 1, .light = Light::encoded, .space = format.space};
    const Wire highlights = node.add_point(
        formula_of<Highlights>(), {{{node.input(), luminance}},
                                   luminance,
                                   constants_of(params.number("brightness"), 2 + 20 * params.number("sharpness"))});
    const Wire glow = add_blur_of_radius(node, highlights, params.number("glow-radius"), "none");
    // The encoded glow meets linear colour, which makes it far stronger in the shadows than real light would be.
    return node.add_point(formula_of<Softglow>(), {{{node.input(), format}, {glow, luminance}}, format});
  }
};

const RegisterOp<Softglow> softglow;

}  // namespace
}  // namespace kiln::artistic
