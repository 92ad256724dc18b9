#include "ops/colour/models.hpp"

#include <kiln/engine/point_op.hpp>

namespace kiln {
namespace {

struct Flatten {
  static constexpr OpInfo info{.name = "flatten",
                               .summary = "Lays the picture over a colour as a browser would, and drops its alpha."};
  static constexpr Param params[]{{.name = "color",
                                   .type = ParamType::colour,
                                   .initial = "white",
                                   .example = "navy",
                                   .doc = "What shows through. It must be opaque."}};

  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> background) {
    return in + background * (1 - clamp(in.a, 0, 1));
  }

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    const Colour background = node.params().colour("color");
    if (background.a < 1) throw Error("color must be opaque; use dst-over for a translucent background");
    if (!input.format().has_alpha()) return input;

    const Format seen =
        colour::coloured_if(!background.is_grey(), input.format().working(Light::encoded, Alpha::premultiplied));
    Format opaque = seen;
    opaque.alpha = Alpha::none;
    return node.add_point(formula_of<Flatten>(), {{{input, seen}}, opaque, colour::rgba_in(seen, background)});
  }
};

const RegisterOp<Flatten> flatten;

}  // namespace
}  // namespace kiln
