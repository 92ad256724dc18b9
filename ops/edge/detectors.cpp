#include "ops/edge/stencil.hpp"
#include "ops/edge/white.hpp"

#include <kiln/engine/op.hpp>

#include <cmath>

namespace kiln::edge {
namespace {

struct EdgeDetector {
  static constexpr OpInfo info{.name = "edge",
                               .summary = "Finds edges in each encoded colour channel, in one of six ways.",
                               .tolerance = 1e-4};  // it magnifies the curve's error by up to 160
  // clang-format off
  static constexpr Param params[]{
      {.name = "algorithm", .type = ParamType::choice, .initial = "sobel",
       .choices = "sobel prewitt gradient roberts differential laplace",
       .doc = "How a pixel's neighbours are compared. Only laplace gives signed values."},
      {.name = "amount", .initial = 2, .min = 1, .max = 10, .example = 5,
       .doc = "Multiplies the result of prewitt and laplace, and its square for the others."},
      {.name = "border-behavior", .type = ParamType::choice, .initial = "clamp", .choices = edge_choices,
       .doc = "What lies outside the input."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    const Reading reading{input, input.format().working(Light::encoded, Alpha::straight),
                          node.params().choice<Edge>("border-behavior")};
    const auto rule = node.params().choice<Rule>("algorithm");
    const double amount = node.params().number("amount");
    return node.add_area<Stencil>(reading, input.bounds(), rule,
                                  rule == Rule::prewitt || rule == Rule::laplace ? amount : std::sqrt(amount));
  }
};

struct EdgeSobel {
  static constexpr OpInfo info{.name = "edge-sobel",
                               .summary = "Gives Sobel's gradient of each linear colour channel."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "horizontal", .type = ParamType::boolean, .initial = true, .doc = "Measures change from left to right."},
      {.name = "vertical", .type = ParamType::boolean, .initial = true, .doc = "Measures change from bottom to top."},
      {.name = "keep-sign", .type = ParamType::boolean, .initial = true,
       .doc = "With one direction alone, gives half of white for no change and less for a fall, rather than the magnitude."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    if (input.bounds().empty()) return input;
    const auto add = [&](Rule rule, double factor, double offset) {
      const Reading reading{input, input.format().working(Light::linear, Alpha::straight)};
      return node.add_area<Stencil>(reading, input.bounds().grown(1, 1), rule, factor, offset * white_of(input));
    };
    const bool horizontal = node.params().boolean("horizontal"), vertical = node.params().boolean("vertical");
    if (horizontal && vertical) return add(Rule::sobel, 1 / std::sqrt(32), 0);
    const double measured = horizontal || vertical ? 1 : 0;
    if (node.params().boolean("keep-sign")) return add(horizontal ? Rule::rightward : Rule::upward, measured / 8, 0.5);
    return add(horizontal ? Rule::across : Rule::along, measured / 4, 0);
  }
};

struct EdgeLaplace {
  static constexpr OpInfo info{.name = "edge-laplace",
                               .summary = "Draws thin edges where the Laplacian changes sign. The bounds grow by 2.",
                               .discontinuous = true};

  static Wire expand(Expansion& node) {
    const Region& bounds = node.input().bounds();
    if (bounds.empty()) return node.input();
    Reading reading{node.input(), node.input().format().working(Light::encoded, Alpha::straight), Edge::clamp};
    reading.wire = node.add_area<Stencil>(reading, bounds.grown(1, 1), Rule::signed_step);
    return node.add_area<Stencil>(reading, bounds.grown(2, 2), Rule::zero_crossing);
  }
};

const RegisterOp<EdgeDetector> edge_detector;
const RegisterOp<EdgeSobel> edge_sobel;
const RegisterOp<EdgeLaplace> edge_laplace;

}  // namespace
}  // namespace kiln::edge
