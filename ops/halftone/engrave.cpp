#include <kiln/engine/stencil_op.hpp>

#include <utility>

namespace kiln::halftone {
namespace {

struct Engrave {
  static constexpr OpInfo info{.name = "engrave",
                               .summary = "Draws the picture in level black lines, which swell where it is dark.",
                               .discontinuous = true,
                               .unit_range = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "row-height", .type = ParamType::integer, .initial = 10, .min = 2, .max = 16, .unit = "pixels",
       .example = 5, .doc = "The distance from one line to the next."},
      {.name = "limit", .type = ParamType::boolean, .initial = false,
       .doc = "Keeps every line, and every gap between lines, at least one pixel thick."}};
  // clang-format on

  template <class F>
  struct Bands {
    Index<F> height;
    /// The first and the last row of the input, which cut the outermost bands short.
    F top, bottom;
    F is_limited;
  };

  /// Each column of a band has as many white rows as its greys add up to, and they come first.
  template <class F>
  static F channel(Window<F> in, Position<F> at, Bands<F> bands) {
    const F height = bands.height, start = -mod(at.y, height);
    const F first = max(start, bands.top - at.y), last = min(start + height - 1, bands.bottom - at.y);
    F sum = 0;
    for (const Index<F> dy : offsets(bands.height - 1)) sum += where(first <= dy && last >= dy, in(0, dy), 0);
    // White may arrive a rounding error short of 1, and must stay free of lines.
    constexpr float slack = 1e-5f;
    const F shade = where(sum + slack >= 1 - first, F{1}, 0);
    return where(bands.is_limited != 0, where(first == 0, 1, where(last == 0, 0, shade)), shade);
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const Region& bounds = node.input().bounds();
    Reading greys = working_reading(node.input(), Light::encoded, Alpha::straight, Edge::clamp);
    if (!greys.format.is_data() && std::exchange(greys.format.colours, 1) == 3) greys.format.space = nullptr;
    const Bands<Constant> bands{params.integer("row-height"), bounds.y, bounds.bottom() - 1, params.boolean("limit")};
    return add_stencil(node, stencil_of<Engrave>(),
                       {.inputs = {greys}, .format = greys.format, .constants = constants_of(bands)});
  }
};

const RegisterOp<Engrave> engrave;

}  // namespace
}  // namespace kiln::halftone
