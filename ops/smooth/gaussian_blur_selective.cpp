// A Gaussian blur in which each channel takes only those neighbours that are close to the pixel's own value.

#include <kiln/engine/stencil_op.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace kiln::smooth {
namespace {

/// The table holds the Gaussian as whole numbers, which a formula reads fastest. This is its peak.
constexpr double gaussian_peak = 1 << 24;

/// The weights along an axis of this length, with the same number on each side of the middle.
std::vector<float> gaussian_taps(double radius, std::int64_t length) {
  // Farther out, the weights would be rounded to 0.
  const auto reach = static_cast<int>(std::min(radius, std::sqrt(2 * radius * std::log(gaussian_peak))));
  // All taps that lie farther off than the axis is long read its end, so one stands for them.
  const auto kept = static_cast<int>(std::min<std::int64_t>(reach, length));
  std::vector<double> weights(2 * kept + 1);
  for (int offset = -reach; offset <= reach; ++offset) {
    weights[kept + std::clamp(offset, -kept, kept)] += std::exp(-offset * offset / (2 * radius));
  }
  const double scale = gaussian_peak / std::ranges::max(weights);
  std::vector<float> taps(weights.size());
  std::ranges::transform(weights, taps.begin(), [&](double weight) { return std::round(weight * scale); });
  return taps;
}

/// The table has the taps along x, and then those along y.
struct GuidedMean {
  template <class F>
  static Rgba<F> pixel(Window<Rgba<F>> in, Window<Rgba<F>> guide, Index<F> reach_x, Index<F> reach_y, F max_delta,
                       Table<F> gaussian) {
    const Rgba<F> centre = in(0, 0), wanted = guide(0, 0);
    Rgba<F> sum{}, total{};
    for (const Index<F> dy : offsets(reach_y)) {
      Rgba<F> row_sum{}, row_total{};
      for (const Index<F> dx : offsets(reach_x)) {
        const Rgba<F> neighbour = in(dx, dy);
        const F weight = neighbour.a * gaussian.index_at(dx + reach_x);
        const Rgba<F> delta = guide(dx, dy) - wanted;
        const auto add = [&](F Rgba<F>::*channel) {
          const auto counts = abs(delta.*channel) <= max_delta;
          row_sum.*channel += where(counts, weight * neighbour.*channel, 0);
          row_total.*channel += where(counts, weight, 0);
        };
        add(&Rgba<F>::r);
        add(&Rgba<F>::g);
        add(&Rgba<F>::b);
      }
      const F row_weight = F{gaussian.index_at(2 * reach_x + 1 + dy + reach_y)} * static_cast<float>(1 / gaussian_peak);
      sum += row_sum * row_weight;
      total += row_total * row_weight;
    }
    return {where(total.r > 0, sum.r / total.r, centre.r), where(total.g > 0, sum.g / total.g, centre.g),
            where(total.b > 0, sum.b / total.b, centre.b), centre.a};
  }
};

struct SelfGuidedMean {
  template <class F>
  static Rgba<F> pixel(Window<Rgba<F>> in, Index<F> reach_x, Index<F> reach_y, F max_delta, Table<F> gaussian) {
    return GuidedMean::pixel(in, in, reach_x, reach_y, max_delta, gaussian);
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
    const Reading picture = working_reading(input, Light::encoded, Alpha::straight, Edge::clamp);
    PointLayout layout{.inputs = {picture}, .format = picture.format};
    Region bounds = input.bounds();
    const bool is_guided = node.optional_aux() && !node.aux().bounds().empty();
    if (is_guided) {
      require_colour(node.aux());
      layout.inputs.push_back(working_reading(node.aux(), Light::encoded, Alpha::straight, Edge::clamp));
      // Each channel of a coloured guide selects other neighbours, even in a grey picture.
      layout.format.colours = std::max(layout.format.colours, node.aux().format().colours);
      const Region both = enclosing(bounds, node.aux().bounds());
      bounds = {both.x, both.y, bounds.z, both.width, both.height, bounds.depth};
    }

    // The default is exactly 51 levels of 8 bits. This keeps rounding errors from deciding such a difference.
    constexpr double slack = 2e-6;
    const double radius = node.params().number("blur-radius");
    const std::vector<float> across = gaussian_taps(radius, bounds.width), down = gaussian_taps(radius, bounds.height);
    layout.constants = constants_of(across.size() / 2, down.size() / 2, node.params().number("max-delta") + slack);
    layout.table = across;
    layout.table.insert(layout.table.end(), down.begin(), down.end());
    layout.bounds = bounds;
    return add_stencil(node, is_guided ? stencil_of<GuidedMean>() : stencil_of<SelfGuidedMean>(), std::move(layout));
  }
};

const RegisterOp<GaussianBlurSelective> gaussian_blur_selective;

}  // namespace
}  // namespace kiln::smooth
