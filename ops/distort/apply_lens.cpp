#include "ops/colour/models.hpp"
#include "ops/distort/distortion.hpp"

namespace kiln::distort {
namespace {

struct ApplyLens {
  static constexpr OpInfo info{.name = "apply-lens",
                               .summary = "Shows the picture through a dome of glass that fills it."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "refraction-index", .initial = 1.7, .min = 1, .max = 100, .example = 2.4,
       .doc = "How strongly the glass bends light. The middle is magnified by this factor."},
      {.name = "keep-surroundings", .type = ParamType::boolean, .initial = false,
       .doc = "Leaves the corners beside the glass as they are."},
      {.name = "background-color", .type = ParamType::colour, .initial = "none", .example = "navy",
       .doc = "Otherwise the corners get this colour. In data they are 0, unless it is set."}};
  // clang-format on

  /// The glass is half of an ellipsoid, which lies on the picture and touches its sides. `own` is the input's pixel.
  template <class F>
  static Rgba<F> pixel(Texture<F> in, Rgba<F> own, Position<F> to, Frame<F> frame, F squared_index, F keeps_input,
                       Rgba<F> background) {
    const Position<F> offset = to - frame.middle;
    const F x = 2 * offset.x / frame.size.x, y = 2 * offset.y / frame.size.y;
    const F thickness = sqrt(max(1 - x * x - y * y, 0)) * frame.radius;
    // This is Snell's law for a ray from straight above, with tangents in the place of angles. As in GEGL, each axis
    // bends on its own.
    const auto bent = [&](const F& along) {
      const F squared = along * along;
      const F depth = sqrt(squared_index * (thickness * thickness) + (squared_index - 1) * squared);
      return along * clamp(thickness * (depth - thickness) / (thickness * depth + squared), 0, 1);
    };
    const Rgba<F> refracted = in(to - Position<F>{bent(offset.x), bent(offset.y)});
    return where(thickness > 0, refracted, where(keeps_input > 0, own, background));
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    if (node.input().bounds().empty()) return node.input();
    const Colour colour = params.colour("background-color");
    const bool keeps_input = params.boolean("keep-surroundings"), paints = !keeps_input && colour.a > 0;
    if (paints) require_colour(node.input());

    const Reading image = sampled_input(node, Edge::clamp);
    Format format = colour::coloured_if(paints && !colour.is_grey(), image.format);
    if (!keeps_input && colour.a < 1 && !format.is_data()) format.alpha = Alpha::premultiplied;
    const Rgba<Constant> background = paints ? colour_constant(colour, format) : Rgba<Constant>{};
    return add_remap(
        node, remap_of<ApplyLens>(),
        {.image = image,
         .maps = {image},
         .constants = constants_of(std::pow(params.number("refraction-index"), 2), keeps_input, background),
         .sampler = Sampler::cubic,
         .format = format});
  }
};

const RegisterOp<ApplyLens> apply_lens;

}  // namespace
}  // namespace kiln::distort
