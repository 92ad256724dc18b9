#include <kiln/engine/remap_op.hpp>

#include <numbers>

namespace kiln::distort {
namespace {

struct WhirlPinch {
  static constexpr OpInfo info{.name = "whirl-pinch",
                               .summary = "Twists an ellipse about the picture's middle, and squeezes or swells it.",
                               .tolerance = 1e-4};  // nohalo's limits magnify the error of the input's conversion
  // clang-format off
  static constexpr Param params[]{
      {.name = "whirl", .initial = 90, .unit = "degrees", .example = -200, .doc = "The twist at the middle, anticlockwise."},
      {.name = "pinch", .initial = 0, .min = -1, .max = 1, .example = 0.5, .doc = "Above 0 squeezes the middle, and below 0 swells it."},
      {.name = "radius", .initial = 1, .min = 0, .max = 2, .example = 0.6,
       .doc = "The ellipse's area. At 1 it touches the sides of a wide picture, and at 2 its corners."}};
  // clang-format on
  static constexpr Sampler sampler = Sampler::nohalo;
  static constexpr bool averages = true;

  template <class F>
  static Position<F> source(Position<F> to, Frame<F> frame, F whirl, F pinch, F area) {
    constexpr float pi = std::numbers::pi_v<float>;
    // Stretching y turns the ellipse into a circle.
    const Position<F> stretch{1, frame.size.x / frame.size.y, 1}, offset = (to - frame.middle) * stretch;
    const F distance = length(offset) * (2 / (sqrt(area) * max(frame.size.x, frame.size.y)));
    const F nearness = 1 - min(distance, 1), scale = pow(sin(min(distance, 1) * (pi / 2)), -pinch);
    const Position<F> moved = rotated(offset * scale, whirl * (pi / 180) * (nearness * nearness));
    return where(distance < 1, frame.middle + Position<F>{moved.x, moved.y / stretch.y}, to);
  }
};

const RegisterRemapOp<WhirlPinch> whirl_pinch;

}  // namespace
}  // namespace kiln::distort
