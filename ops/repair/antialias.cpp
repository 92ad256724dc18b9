// Scale3x enlarges a pixel to 3x3, and continues diagonal edges into the corners and sides of that block. This op takes
// a weighted mean of the block, without ever making it.

#include "ops/colour/models.hpp"

#include <kiln/engine/stencil_op.hpp>

namespace kiln::repair {
namespace {

struct Antialias {
  static constexpr OpInfo info{.name = "antialias",
                               .summary = "Smooths the steps of hard edges between flat colours, by Scale3x.",
                               .discontinuous = true};

  template <class F>
  static Rgba<F> pixel(Window<Rgba<F>> in) {
    constexpr float corner_weight = 3.0f / 38, side_weight = 5.0f / 38;
    const Rgba<F> centre = in(0, 0);
    const auto neighbour = [&](int dx, int dy) {
      const Rgba<F> c = in(dx, dy);
      return where(c.a == 0, centre, c);
    };
    const auto same = [](const Rgba<F>& p, const Rgba<F>& q) {
      return p.r == q.r && p.g == q.g && p.b == q.b && p.a == q.a;
    };
    const auto differs = [&](int dx, int dy) { return !same(neighbour(dx, dy), centre); };
    const Rgba<F> n = neighbour(0, -1), e = neighbour(1, 0), s = neighbour(0, 1), w = neighbour(-1, 0);
    const auto cuts_ne = same(n, e), cuts_se = same(s, e), cuts_sw = same(s, w), cuts_nw = same(n, w);
    const auto other_ne = differs(1, -1), other_se = differs(1, 1), other_sw = differs(-1, 1),
               other_nw = differs(-1, -1);

    // Each neighbour fills the corner that follows it clockwise if an edge cuts that. It fills its own side if an edge
    // cuts one end of the side, and the pixel beyond the other end is unlike the centre.
    const auto change = [&](const Rgba<F>& to, const auto& fills_corner, const auto& fills_side) {
      const F weight = where(fills_corner, F{corner_weight}, 0) + where(fills_side, F{side_weight}, 0);
      return where(weight > 0, (to - centre) * weight, 0);
    };
    const Rgba<F> smoothed = centre + change(n, cuts_ne, (cuts_ne && other_nw) || (cuts_nw && other_ne)) +
                             change(e, cuts_se, (cuts_se && other_ne) || (cuts_ne && other_se)) +
                             change(s, cuts_sw, (cuts_sw && other_se) || (cuts_se && other_sw)) +
                             change(w, cuts_nw, (cuts_nw && other_sw) || (cuts_sw && other_nw));
    return where(centre.a <= 0 || same(n, s) || same(w, e), centre, smoothed);
  }

  static Wire expand(Expansion& node) {
    const Format format = colour::colour_input(node, Light::encoded);
    return add_stencil(node, stencil_of<Antialias>(), {{{node.input(), format, Edge::clamp}}, format});
  }
};

const RegisterOp<Antialias> antialias;

}  // namespace
}  // namespace kiln::repair
