#include "ops/colour/models.hpp"

#include <kiln/engine/stencil_op.hpp>

namespace kiln::edge {
namespace {

struct ImageGradient {
  static constexpr OpInfo info{.name = "image-gradient",
                               .summary = "Gives the gradient of the encoded colour channel that changes most.",
                               .tolerance = 1e-4,  // the direction of a faint slope magnifies the conversion's error
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "output-mode", .type = ParamType::choice, .initial = "magnitude", .choices = "magnitude direction both",
       .doc = "The length, or the direction downhill in radians clockwise from the right, as linear grey. Both together are two channels of data."}};
  // clang-format on

  /// Red is the magnitude or the direction, and green the direction.
  template <class F>
  static Rgba<F> pixel(Window<Rgba<F>> in, F direction_first) {
    const Rgba<F> x = in(-1, 0) - in(1, 0), y = in(0, -1) - in(0, 1), squares = x * x + y * y;
    const F greatest = colour::greatest_channel(squares);
    // As in GEGL, green wins a tie, and then red.
    const auto steepest = [&](const Rgba<F>& c) {
      return where(squares.g == greatest, c.g, where(squares.r == greatest, c.r, c.b));
    };
    const F direction = atan2(steepest(y), steepest(x));
    return {where(direction_first > 0, direction, sqrt(greatest)), direction, 0, 1};
  }

  static Wire expand(Expansion& node) {
    Format colours = colour::colour_input(node, Light::encoded);
    colours.alpha = Alpha::none;
    const std::string& mode = node.params().text("output-mode");
    return add_stencil(node, stencil_of<ImageGradient>(),
                       {.inputs = {{node.input(), colours, Edge::clamp}},
                        .format = mode == "both" ? Format{.colours = 2, .light = Light::data} : Format{.colours = 1},
                        .constants = constants_of(mode == "direction")});
  }
};

const RegisterOp<ImageGradient> image_gradient;

}  // namespace
}  // namespace kiln::edge
