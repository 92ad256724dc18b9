#include <kiln/engine/point_op.hpp>

#include <algorithm>

namespace kiln {
namespace {

struct Over {
  static constexpr OpInfo info{.name = "over",
                               .aliases = "src-over",
                               .summary = "Lays aux over the input.",
                               .input = Pad::optional,
                               .aux = Pad::optional};
  static constexpr Param params[]{
      {.name = "srgb", .type = ParamType::boolean, .initial = false, .doc = "Mixes encoded values, not linear light."}};
  static constexpr int inputs = 2;

  template <class F>
  static Rgba<F> pixel(Rgba<F> below, Rgba<F> above) {
    const F through = 1 - above.a;
    return {above.r + below.r * through, above.g + below.g * through, above.b + below.b * through,
            above.a + below.a * through};
  }

  static Wire expand(Expansion& node) {
    if (!node.optional_input() && !node.optional_aux()) throw Error("it has neither an input nor an aux");
    if (!node.optional_aux()) return node.input();
    if (!node.optional_input()) return node.aux();
    const Wire &below = node.input(), &above = node.aux();
    require_colour(below);
    require_colour(above);

    const Format layers{.colours = std::max(below.format().colours, above.format().colours),
                        .alpha = Alpha::premultiplied,
                        .light = node.params().boolean("srgb") ? Light::encoded : Light::linear,
                        .space = space_for(below.format(), above.format())};
    Format result = layers;
    if (!below.format().has_alpha() && covers(below.bounds(), above.bounds())) result.alpha = Alpha::none;
    return node.add_point(formula_of<Over>(), {{{below, layers}, {above, layers}}, result});
  }

  /// A grey profile cannot describe colours.
  static std::shared_ptr<const ColourSpace> space_for(const Format& below, const Format& above) {
    return below.colours < above.colours ? above.space : below.space;
  }

  /// A picture repeats along z.
  static bool covers(const Region& below, Region above) {
    if (below.depth == 1 || above.depth == 1) {
      above.z = below.z;
      above.depth = below.depth;
    }
    return below.contains(above);
  }
};

const RegisterOp<Over> over;

}  // namespace
}  // namespace kiln
