#include "ops/artistic/blur_radius.hpp"
#include "ops/colour/models.hpp"

#include <kiln/engine/stencil_op.hpp>

namespace kiln::artistic {
namespace {

/// Deriche's approximation of the derivative of a Gaussian, at `z` standard deviations from the middle. It is from
/// "Recursively implementing the Gaussian and its derivatives" (1993), and is not normalised.
double deriche_derivative(double z) {
  return (0.6472 * std::cos(0.6719 * z) + 4.531 * std::sin(0.6719 * z)) * std::exp(-1.527 * z) -
         (0.6494 * std::cos(2.072 * z) + 0.9557 * std::sin(2.072 * z)) * std::exp(-1.516 * z);
}

/// The weights from the middle outward, for lines of this length. All that lies further off than the length is a copy
/// of the line's end, so one weight stands for it.
std::vector<float> derivative_weights(double std_dev, std::int64_t length) {
  // The curve's second zero is here. The area beyond it is a millionth of the whole.
  constexpr double reach = 9.1;
  const auto taps = static_cast<std::int64_t>(std::ceil(reach * std_dev));
  std::vector<double> weights(std::min(taps, length) + 1);
  for (std::int64_t i = 0; i <= taps; ++i) {
    weights[std::min(i, length)] += deriche_derivative(static_cast<double>(i) / std_dev);
  }
  return {weights.begin(), weights.end()};
}

/// How much the image darkens in the direction of `dx` and `dy`.
struct Darkening {
  template <class F>
  static F channel(Window<F> in, Index<F> dx, Index<F> dy, Index<F> count, Table<F> weights) {
    F sum = in(0, 0) * weights[0];
    for (const Index<F> i : range(1, count)) sum += (in(-i * dx, -i * dy) - in(i * dx, i * dy)) * weights[i];
    return sum;
  }
};

struct EdgeNeon {
  static constexpr OpInfo info{
      .name = "edge-neon",
      .summary = "Draws glowing lines on black where a colour darkens to the right or downwards.",
      .tolerance = 1e-4};  // it magnifies the error of the input's conversion
  // clang-format off
  static constexpr Param params[]{
      {.name = "radius", .initial = 5, .min = 0, .max = 1500, .unit = "pixels", .example = 2,
       .doc = "Larger values give wider and brighter lines."},
      {.name = "amount", .initial = 0, .min = 0, .max = 100, .example = 0.2,
       .doc = "Brightens the lines, by a factor of 1 + 9 amount."}};
  // clang-format on
  static constexpr int inputs = 3;

  /// The first input only gives its alpha.
  template <class F>
  static F channel(F /*in*/, F rightward, F downward, F gain) {
    const F x = max(rightward, 0), y = max(downward, 0);
    return min(gain * sqrt(x * x + y * y), 1);
  }

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    const Format format = colour::colour_input(node, Light::encoded);
    if (input.bounds().empty()) return input;
    const Format colours = format.working(Light::encoded, Alpha::none);
    const auto darkening = [&](int dx, int dy, std::int64_t length) {
      const std::vector<float> weights = derivative_weights(std_dev_for_radius(node.params().number("radius")), length);
      const PointLayout layout{{{input, colours, Edge::clamp}}, colours, constants_of(dx, dy, weights.size()), weights};
      return Reading{add_stencil(node, stencil_of<Darkening>(), layout), colours};
    };
    return node.add_point(
        formula_of<EdgeNeon>(),
        {{{input, format}, darkening(1, 0, input.bounds().width), darkening(0, 1, input.bounds().height)},
         format,
         constants_of(1 + 9 * node.params().number("amount"))});
  }
};

const RegisterOp<EdgeNeon> edge_neon;

}  // namespace
}  // namespace kiln::artistic
