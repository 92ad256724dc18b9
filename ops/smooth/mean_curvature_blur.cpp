// Mean curvature flow. Each pass moves every contour of equal value towards the centre of its curvature, so that
// wiggles and specks shrink while straight edges stay sharp.

#include <kiln/engine/stencil_op.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace kiln::smooth {
namespace {

struct MeanCurvatureBlur {
  static constexpr OpInfo info{.name = "mean-curvature-blur",
                               .summary = "Rounds off corners and shrinks specks, and keeps straight edges sharp.",
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "iterations", .type = ParamType::integer, .initial = 20, .min = 0, .max = 500, .example = 3,
       .doc = "How many passes it makes. A round spot vanishes after about twice the square of its radius."}};
  // clang-format on

  /// Adds a quarter of the second derivative along the contour through the pixel.
  template <class F>
  static F channel(Window<F> in) {
    const F centre = in(0, 0), left = in(-1, 0), right = in(1, 0), above = in(0, -1), below = in(0, 1);
    const F dx = right - left, dy = below - above, squared_slope = dx * dx + dy * dy;
    const F dxx = right + left - 2 * centre, dyy = below + above - 2 * centre;
    const F dxy = (in(1, 1) - in(1, -1) - in(-1, 1) + in(-1, -1)) * 0.25f;
    const F change = (dx * dx * dyy + dy * dy * dxx - 2 * dx * dy * dxy) / (4 * squared_slope);
    return where(squared_slope >= std::numeric_limits<float>::min(), centre + change, centre);
  }

  static Wire expand(Expansion& node) {
    Wire image = node.input();
    const Region bounds = image.bounds();
    if (bounds.empty()) return image;
    const Format format = image.format().working(Light::encoded, Alpha::straight);
    const std::int64_t passes = node.params().integer("iterations");
    // The edge is repeated once, and that margin then flows with the rest. Changes spread as in diffusion, so nothing
    // comes back from farther out than this.
    const auto felt = static_cast<std::int64_t>(2 * std::sqrt(passes)) + 2;
    for (std::int64_t pass = 1; pass <= passes; ++pass) {
      const std::int64_t margin = std::min({pass + 1, passes - pass, felt});
      image = add_stencil(
          node, stencil_of<MeanCurvatureBlur>(),
          {.inputs = {{image, format, Edge::clamp}}, .format = format, .bounds = bounds.grown(margin, margin)});
    }
    return image;
  }
};

const RegisterOp<MeanCurvatureBlur> mean_curvature_blur;

}  // namespace
}  // namespace kiln::smooth
