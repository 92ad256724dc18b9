// Small adjustments that GEGL gained for GIMP 3.

#include <kiln/engine/point_op.hpp>

#include <cmath>
#include <limits>

namespace kiln::style {
namespace {

struct AlphaClip {
  static constexpr OpInfo info{.name = "alpha-clip", .summary = "Keeps alpha within limits, and leaves colours alone."};
  static constexpr Param params[]{
      {.name = "clip-low", .type = ParamType::boolean, .initial = true, .doc = "Whether low-limit applies."},
      {.name = "low-limit", .initial = 0, .example = 0.25, .doc = "What a lower alpha becomes."},
      {.name = "clip-high", .type = ParamType::boolean, .initial = true, .doc = "Whether high-limit applies."},
      {.name = "high-limit", .initial = 1, .example = 0.7, .doc = "What a higher alpha becomes."}};

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F low, F high) {
    return {in.r, in.g, in.b, clamp(in.a, low, high)};
  }

  static Wire expand(Expansion& node) {
    constexpr double none = std::numeric_limits<double>::infinity();
    const Params& params = node.params();
    const Wire& input = node.input();
    require_colour(input);
    const double low = params.boolean("clip-low") ? params.number("low-limit") : -none;
    const double high = params.boolean("clip-high") ? params.number("high-limit") : none;
    Format format = input.format().working(input.format().light, Alpha::straight);
    if (low > 1 || high < 1) format.alpha = Alpha::straight;
    return node.add_point(formula_of<AlphaClip>(), {{{input, format}}, format, constants_of(low, high)});
  }
};

struct Vibrance {
  static constexpr OpInfo info{.name = "vibrance",
                               .summary = "Scales saturation, and then adds chroma, which shows most in dull colours.",
                               .tolerance = 1e-4,  // as for hue-chroma
                               .discontinuous = true};
  static constexpr Param params[]{{.name = "vibrance",
                                   .initial = 0,
                                   .min = -100,
                                   .max = 100,
                                   .example = 15,
                                   .doc = "What is added to the chroma of all but greys, in CIE LCh."},
                                  {.name = "saturation",
                                   .initial = 1,
                                   .min = 0,
                                   .max = 10,
                                   .example = 1.3,
                                   .doc = "0 gives grey, and 1 changes nothing."}};

  static Wire expand(Expansion& node) {
    const Wire saturated = node.add("saturation", {node.input()}, {{"scale", node.params().number("saturation")}});
    return node.add("hue-chroma", {saturated}, {{"chroma", node.params().number("vibrance")}});
  }
};

struct LocalThreshold {
  static constexpr OpInfo info{
      .name = "local-threshold",
      .summary = "Gives white where a pixel is at least as light as its surroundings, and else black.",
      .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "radius", .initial = 200, .min = 0, .max = 1500, .unit = "pixels", .example = 4,
       .doc = "The standard deviation of the blur that gives the surroundings. With 0 they are mid-grey."},
      {.name = "aa-factor", .type = ParamType::integer, .initial = 1, .min = 1, .max = 256, .example = 4,
       .doc = "How many samples each pixel averages, which smooths the edges."},
      {.name = "low", .initial = 0.5, .example = 0.4,
       .doc = "The least that gives white, on a scale with black at 0, the surroundings at 0.5 and white at 1."},
      {.name = "high", .initial = 1, .example = 0.8, .doc = "The most that gives white, on the same scale."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const Wire& input = node.input();
    require_colour(input);
    const Region& bounds = input.bounds();
    if (bounds.empty()) return input;
    std::vector<Wire> images{node.add("gray", {input})};
    if (params.number("radius") > 0) images.push_back(surroundings_of(node, images.front()));
    const std::vector<Setting> levels{{"value", params.number("low")}, {"high", params.number("high")}};
    if (params.integer("aa-factor") == 1) return node.add("threshold", images, levels);

    const double factor = std::sqrt(params.number("aa-factor"));
    for (Wire& image : images) {
      image = node.add("resize", {node.add("reset-origin", {image})}, {{"scale", factor}, {"filter", "linear"}});
    }
    const Wire smooth = node.add("resize", {node.add("threshold", images, levels)},
                                 {{"width", bounds.width}, {"height", bounds.height}, {"filter", "box"}});
    return node.add("translate", {smooth}, {{"x", bounds.x}, {"y", bounds.y}});
  }

  /// Beyond the edges lies transparency, so there the mean is of fewer pixels.
  static Wire surroundings_of(Expansion& node, const Wire& grey) {
    // Without this margin, the blur's rounding errors would turn a flat area into speckles.
    constexpr double margin = 1e-5;
    const Wire translucent = node.add("opacity", {grey});
    const Wire mean =
        node.add("gaussian-blur", {translucent},
                 {{"std-dev", node.params().number("radius")}, {"std-dev-z", 0}, {"abyss-policy", "none"}});
    return node.add("subtract", {mean}, {{"value", margin}});
  }
};

const RegisterOp<AlphaClip> alpha_clip;
const RegisterOp<Vibrance> vibrance;
const RegisterOp<LocalThreshold> local_threshold;

}  // namespace
}  // namespace kiln::style
