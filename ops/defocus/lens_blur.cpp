// An unfocused lens spreads each point over a disc. The result is a weighted mean of the pixels whose discs cover a
// place: the sum of the weighted pixels, over the sum of their weights.

#include "ops/colour/saturate.hpp"
#include "ops/defocus/disc_sums.hpp"
#include "ops/defocus/params.hpp"

#include <kiln/engine/point_op.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::defocus {
namespace {

struct HighlightWeight {
  template <class F>
  static F channel(F luminance, F low, F steepness, F stops) {
    return exp2_in_range(stops * colour::saturate((luminance - low) * steepness));
  }
};

struct SquaredRadius {
  static constexpr int inputs = 2;

  /// The first input is there so that a mask which is a picture repeats along its slices.
  template <class F>
  static F channel(F /*image*/, F mask, F radius) {
    const F own = colour::saturate(mask) * radius + 0.5f;
    return own * own;
  }
};

struct WeightOverArea {
  static constexpr int inputs = 2;

  template <class F>
  static F channel(F weight, F squared_radius) {
    return weight / squared_radius;
  }
};

struct WeightedPixel {
  static constexpr int inputs = 2;

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> weight) {
    return Rgba<F>{in.r, in.g, in.b, 1} * (in.a * weight.r);
  }
};

struct WeightedMean {
  static constexpr int inputs = 2;

  /// The total weight is the red of `totals`, or its alpha if the picture is opaque.
  template <class F>
  static Rgba<F> pixel(Rgba<F> sums, Rgba<F> totals, F is_opaque) {
    return sums / where(is_opaque != 0, totals.a, totals.r);
  }
};

struct LensBlur {
  static constexpr OpInfo info{.name = "lens-blur",
                               .summary = "Spreads each pixel over a disc, as a lens that is out of focus does.",
                               .discontinuous = true};
  static constexpr const auto& inputs = masked_inputs;
  // clang-format off
  static constexpr Param params[]{
      {.name = "radius", .initial = 10, .min = 0, .max = largest_radius, .unit = "pixels", .example = 3.3,
       .doc = "The radius of the discs."},
      highlight_factor_param,
      highlight_low_param,
      highlight_high_param,
      {.name = "clip", .type = ParamType::boolean, .initial = true,
       .doc = "Keeps the input's bounds. Otherwise they grow by the radius, and the edges fade out."},
      linear_mask_param};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    const double radius = node.params().number("radius");
    if (radius < 0.5 || input.bounds().empty()) return input;
    require_colour(input);
    const bool clips = node.params().boolean("clip");
    const auto margin = clips ? 0 : std::lround(radius);
    // Without clipping, the clear pixels around the input have weights too.
    const Region bounds = input.bounds().grown(margin, margin), weighted = bounds.grown(margin, margin);

    const Format grey{.colours = 1};
    Wire weights = node.add_point(formula_of<HighlightWeight>(), {.inputs = {{input, grey}},
                                                                  .format = grey,
                                                                  .constants = highlight_constants(node.params()),
                                                                  .bounds = weighted});
    std::optional<Wire> squared_radii;
    if (node.optional_aux()) {
      squared_radii =
          node.add_point(formula_of<SquaredRadius>(), {.inputs = {{input, grey}, mask_reading(node, node.aux())},
                                                       .format = grey,
                                                       .constants = constants_of(radius),
                                                       .bounds = weighted});
      weights = node.add_point(formula_of<WeightOverArea>(), {{{weights, grey}, {*squared_radii, grey}}, grey});
    }
    const auto spread = [&](const Wire& sources) {
      return node.add_area<DiscSums>(sources, squared_radii, radius + 0.5, bounds);
    };

    // Sums are not colours. As straight ones they pass from step to step unchanged, however large their alpha is.
    const Format sums = working_reading(input, Light::linear, Alpha::straight, Edge::none).format;
    const Wire summed = spread(node.add_point(formula_of<WeightedPixel>(),
                                              {.inputs = {{with_alpha_checked(node, input), sums}, {weights, grey}},
                                               .format = sums,
                                               .bounds = input.bounds()}));
    const bool is_opaque = clips && !input.format().has_alpha();
    Format pixels = sums;
    pixels.alpha = is_opaque ? Alpha::none : Alpha::premultiplied;
    const Reading totals = is_opaque ? Reading{summed, sums} : Reading{spread(weights), grey};
    return node.add_point(formula_of<WeightedMean>(), {{{summed, sums}, totals}, pixels, constants_of(is_opaque)});
  }

  static std::vector<float> highlight_constants(const Params& params) {
    // With this limit, no product in the formula is infinity times zero.
    constexpr double vast = 1e18, most_stops = 10;
    const double low = std::clamp(params.number("highlight-threshold-low"), -vast, vast);
    const double span = std::clamp(params.number("highlight-threshold-high"), -vast, vast) - low;
    return constants_of(low, std::abs(span) < 1 / vast ? vast : 1 / span,
                        most_stops * params.number("highlight-factor"));
  }
};

const RegisterOp<LensBlur> lens_blur;

}  // namespace
}  // namespace kiln::defocus
