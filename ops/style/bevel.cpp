#include "ops/style/bevel.hpp"

#include <kiln/engine/point_op.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::style {
namespace {

struct CutFringe {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in) {
    // GEGL makes its mask with two cuts, one in linear light and one after encoding by sRGB's curve. All that passes
    // them lies where that curve is a power.
    constexpr float linear_cut = 0.15f, encoded_cut = 0.6f, offset = 0.055f, exponent = 2.4f;
    const F linear = (pow((in.a + offset) / (1 + offset), exponent) - linear_cut) / (1 - linear_cut);
    const F encoded = (1 + offset) * pow(linear, 1 / exponent) - offset;
    return {in.r, in.g, in.b, in.a * where(in.a < 1, clamp((encoded - encoded_cut) / (1 - encoded_cut), 0, 1), 1)};
  }
};

Wire faded(Expansion& node, const Wire& picture, double opacity) {
  return node.add("alpha-clip", {node.add("opacity", {picture}, {{"value", opacity}})});
}

struct Bevel {
  static constexpr OpInfo info{.name = "bevel",
                               .summary = "Lights the shapes of a picture with transparency as if they were raised.",
                               .tolerance = 2e-3,  // a chamfer is rounded to half floats
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "type", .type = ParamType::choice, .initial = "chamfer", .choices = "chamfer bump",
       .doc = "A chamfer has flat slopes that meet in a ridge, and a bump has rounded edges."},
      {.name = "blendmode", .type = ParamType::choice, .initial = "hardlight",
       .choices = "hardlight multiply colordodge darken lighten add gimpblend",
       .doc = "How the light combines with the picture. With gimpblend the result is the light alone."},
      {.name = "metric", .type = ParamType::choice, .initial = "chebyshev", .choices = "euclidean manhattan chebyshev",
       .doc = "How a chamfer measures the distance from the edge."},
      {.name = "radius", .initial = 3, .min = 0, .max = 100, .unit = "pixels", .example = 1.5,
       .doc = "The standard deviation of the blur that rounds a bump."},
      {.name = "elevation", .initial = 25, .min = 0, .max = 180, .unit = "degrees", .example = 50,
       .doc = "The light's angle above the picture."},
      {.name = "depth", .type = ParamType::integer, .initial = 40, .min = 1, .max = 100, .example = 15,
       .doc = "How steep the slopes are."},
      {.name = "azimuth", .initial = 68, .min = 0, .max = 360, .unit = "degrees", .example = 135,
       .doc = "Where the light comes from, anticlockwise from the right."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    require_colour(node.input());
    if (node.input().bounds().empty()) return node.input();
    const Wire shapes = node.add("median-blur", {node.input()}, {{"radius", 1}, {"alpha-percentile", 80}});
    return node.params().text("type") == "chamfer" ? chamfer(node, shapes) : bump(node, shapes);
  }

  static Wire light_on(Expansion& node, const Wire& heights, double depth) {
    const Params& params = node.params();
    return node.add(
        "emboss", {heights},
        {{"azimuth", params.number("azimuth")}, {"elevation", params.number("elevation")}, {"depth", depth}});
  }

  static Wire chamfer(Expansion& node, const Wire& shapes) {
    constexpr double share_of_depth = 0.15, strength = 0.8;
    const Params& params = node.params();
    if (!shapes.bounds().bounded()) throw Error("a chamfer needs an input with edges: crop it first, or use type=bump");
    const Wire heights = node.add("distance-transform", {shapes}, {{"metric", params.text("metric")}});
    const double depth = std::max(1.0, std::trunc(share_of_depth * params.number("depth")));
    const Wire light = node.add("opacity", {light_on(node, heights, depth)}, {{"value", strength}});
    const Wire lit = node.add("src-in", {shapes, blended(node, params.text("blendmode"), shapes, light)});
    const Wire smooth = node.add("bilateral-filter", {lit}, {{"blur-radius", 4}, {"edge-preservation", 6}});
    // The last blur jumps where a slope is exactly 0, as on a symmetric peak. Half floats keep rounding errors from
    // deciding that.
    Format halves = smooth.format();
    halves.type = SampleType::f16;
    const Wire rounded = node.add_copy(smooth, halves, smooth.bounds());
    return node.add("src-atop", {lit, node.add("mean-curvature-blur", {rounded}, {{"iterations", 1}})});
  }

  static Wire bump(Expansion& node, const Wire& shapes) {
    // These harden the edge that the blur has softened.
    constexpr double opacity_of_light = 2.2, opacity_of_blend = 1.7;
    const Params& params = node.params();
    const Wire soft = node.add(
        "gaussian-blur", {shapes},
        {{"std-dev", params.number("radius")}, {"std-dev-z", 0}, {"abyss-policy", "none"}, {"clip-extent", false}});
    const Wire light = light_on(node, soft, params.number("depth"));
    if (params.text("blendmode") == "gimpblend") return faded(node, light, opacity_of_light);
    return without_fringe(node, faded(node, blended(node, params.text("blendmode"), soft, light), opacity_of_blend));
  }
};

const RegisterOp<Bevel> bevel;

}  // namespace

Wire blended(Expansion& node, std::string_view blend, const Wire& picture, const Wire& light) {
  constexpr std::pair<std::string_view, std::string_view> ops[]{
      {"normal", "src-atop"}, {"gimpblend", "src"}, {"hardlight", "hard-light"}, {"colordodge", "color-dodge"}};
  const auto* found = std::ranges::find(ops, blend, [](const auto& entry) { return entry.first; });
  return node.add(found != std::end(ops) ? found->second : blend, {picture, light});
}

Wire without_fringe(Expansion& node, const Wire& picture) {
  const Reading reading = working_reading(picture, picture.format().light, Alpha::straight, Edge::none);
  return node.add_point(formula_of<CutFringe>(), {{reading}, reading.format});
}

}  // namespace kiln::style
