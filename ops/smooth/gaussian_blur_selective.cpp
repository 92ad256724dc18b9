// A Gaussian blur in which each channel takes only those neighbours that are close to the pixel's own value.

#include <kiln/engine/stencil_op.hpp>

#include <algorithm>
#include <cmath>

namespace kiln::smooth {
namespace {

/// The table holds the Gaussian as whole numbers, which a formula reads fastest. This is its peak.
constexpr double gaussian_peak = 1 << 24;

/// A float is at most the result exactly when it is at most `limit`, which must not be negative.
float float_at_most(double limit) {
  const auto nearest = static_cast<float>(limit);
  return nearest > limit ? std::nextafter(nearest, 0.0f) : nearest;
}

struct GuidedMean {
  template <class F>
  static Rgba<F> pixel(Window<Rgba<F>> in, Window<Rgba<F>> guide, Index<F> reach, F max_delta, Table<F> gaussian) {
    const Rgba<F> centre = in(0, 0), wanted = guide(0, 0);
    Rgba<F> sum{}, total{};
    for (const Index<F> dy : offsets(reach)) {
      Rgba<F> row_sum{}, row_total{};
      for (const Index<F> dx : offsets(reach)) {
        const Rgba<F> neighbour = in(dx, dy);
        const F weight = neighbour.a * gaussian.index_at(dx + reach);
        const Rgba<F> weights =
            map_rgb(guide(dx, dy) - wanted, [&](const F& delta) { return where(abs(delta) <= max_delta, weight, 0); });
        row_sum += weights * neighbour;
        row_total += weights;
      }
      const F row_weight = F{gaussian.index_at(dy + reach)} * static_cast<float>(1 / gaussian_peak);
      sum += row_sum * row_weight;
      total += row_total * row_weight;
    }
    return {where(total.r > 0, sum.r / total.r, centre.r), where(total.g > 0, sum.g / total.g, centre.g),
            where(total.b > 0, sum.b / total.b, centre.b), centre.a};
  }
};

struct SelfGuidedMean {
  template <class F>
  static Rgba<F> pixel(Window<Rgba<F>> in, Index<F> reach, F max_delta, Table<F> gaussian) {
    return GuidedMean::pixel(in, in, reach, max_delta, gaussian);
  }
};

struct GaussianBlurSelective {
  static constexpr OpInfo info{.name = "gaussian-blur-selective",
                               .summary = "Blurs among pixels that differ little, which keeps strong edges.",
                               .discontinuous = true};
  static constexpr NamedInput inputs[]{
      {.name = "input", .doc = "The picture to blur."},
      {.name = "aux", .optional = true, .doc = "A picture whose differences count in place of the input's."}};
  // clang-format off
  static constexpr Param params[]{
      {.name = "blur-radius", .initial = 5, .min = 1, .max = 1000, .unit = "pixels", .example = 2.5,
       .doc = "How far the blur reaches, and also its variance."},
      {.name = "max-delta", .initial = 0.2, .min = 0, .max = 1, .example = 0.45,
       .doc = "The largest difference in an encoded channel at which a neighbour still counts."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    if (input.bounds().empty()) return input;
    require_colour(input);
    const double radius = node.params().number("blur-radius");
    // Farther out, the table's entries would be 0.
    const auto reach = static_cast<int>(std::min(radius, std::sqrt(2 * radius * std::log(gaussian_peak))));
    const Reading picture = working_reading(input, Light::encoded, Alpha::straight, Edge::clamp);
    PointLayout layout{
        {picture}, picture.format, constants_of(reach, float_at_most(node.params().number("max-delta")))};
    for (int offset = -reach; offset <= reach; ++offset) {
      layout.table.push_back(static_cast<float>(std::round(gaussian_peak * std::exp(-offset * offset / (2 * radius)))));
    }
    if (!node.optional_aux() || node.aux().bounds().empty()) {
      return add_stencil(node, stencil_of<SelfGuidedMean>(), std::move(layout));
    }

    require_colour(node.aux());
    layout.inputs.push_back(working_reading(node.aux(), Light::encoded, Alpha::straight, Edge::clamp));
    // Each channel of a coloured guide selects other neighbours, even in a grey picture.
    layout.format.colours = std::max(layout.format.colours, node.aux().format().colours);
    Region bounds = enclosing(input.bounds(), node.aux().bounds());
    bounds.z = input.bounds().z;
    bounds.depth = input.bounds().depth;
    layout.bounds = bounds;
    return add_stencil(node, stencil_of<GuidedMean>(), std::move(layout));
  }
};

const RegisterOp<GaussianBlurSelective> gaussian_blur_selective;

}  // namespace
}  // namespace kiln::smooth
