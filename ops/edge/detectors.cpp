#include "ops/edge/white.hpp"

#include <kiln/engine/stencil_op.hpp>

#include <cmath>

namespace kiln::edge {
namespace {

/// What a channel becomes, given its 3x3 neighbours.
enum class Rule : std::uint8_t {
  // The algorithms of the op `edge`.
  sobel,
  prewitt,
  gradient,
  roberts,
  differential,
  laplace,
  // One direction of Sobel's gradient, with its sign and without.
  rightward,
  upward,
  across,
  along,
  /// Half the largest step to a nearest neighbour, negated unless the Laplacian is positive.
  signed_step,
  /// A positive value that has a negative neighbour, and else 0.
  zero_crossing
};

/// A pixel and its neighbours, by the compass.
template <class F>
struct Around {
  F nw, n, ne, w, centre, e, sw, s, se;

  F ring() const { return (nw + n + ne + e) + (se + s + sw + w); }
  F laplacian() const { return ring() - 8 * centre; }
  F rightward() const { return (ne - nw) + 2 * (e - w) + (se - sw); }
  F upward() const { return (nw - sw) + 2 * (n - s) + (ne - se); }

  F darkest_arc() const {
    const F corners = min(min(w + nw + n, n + ne + e), min(e + se + s, s + sw + w));
    return min(corners, min(min(nw + n + ne, ne + e + se), min(se + s + sw, sw + w + nw)));
  }

  F signed_step() const {
    // 8-bit images are full of Laplacians that are 0 but for rounding.
    constexpr float least_positive = 1e-5f;
    const F step = max(max(abs(n - centre), abs(s - centre)), max(abs(w - centre), abs(e - centre))) * 0.5f;
    return where(laplacian() >= least_positive, step, -step);
  }

  F zero_crossing() const {
    const F least = min(min(min(nw, n), min(ne, w)), min(min(e, sw), min(s, se)));
    return where(centre > 0 && least < 0, centre, 0);
  }

  static F length(const F& a, const F& b) { return sqrt(a * a + b * b); }

  F by(Rule rule) const {
    // clang-format off
    switch (rule) {
      case Rule::sobel:        return length(rightward(), upward());
      case Rule::prewitt:      return max(ring() - 2 * (centre + darkest_arc()), 0);
      case Rule::gradient:     return 4 * length(e - centre, s - centre);
      case Rule::roberts:      return 4 * length(se - centre, e - s);
      case Rule::differential: return 2 * length((e - s) + (se - centre), (s - e) + (se - centre));
      case Rule::laplace:      return laplacian();
      case Rule::rightward:    return rightward();
      case Rule::upward:       return upward();
      case Rule::across:       return abs(rightward());
      case Rule::along:        return abs(upward());
      case Rule::signed_step:  return signed_step();
      default:                 return zero_crossing();
    }
    // clang-format on
  }
};

template <Rule ByRule>
struct Detector {
  template <class F>
  static F channel(Window<F> in, F factor, F offset) {
    const Around<F> around{in(-1, -1), in(0, -1), in(1, -1), in(-1, 0), in(0, 0),
                           in(1, 0),   in(-1, 1), in(0, 1),  in(1, 1)};
    return around.by(ByRule) * factor + offset;
  }
};

/// Applies a rule to each colour channel, then a factor and an offset. Alpha is kept.
Wire add_detector(Expansion& node, const Reading& input, const Region& bounds, Rule rule, double factor = 1,
                  double offset = 0) {
  static constexpr auto stencils = []<int... Number>(std::integer_sequence<int, Number...>) {
    return std::array{&stencil_of<Detector<static_cast<Rule>(Number)>>...};
  }
  (std::make_integer_sequence<int, static_cast<int>(Rule::zero_crossing) + 1>{});
  return add_stencil(node, stencils.at(static_cast<std::size_t>(rule))(),
                     {.inputs = {input},
                      .format = input.format,
                      .constants = {static_cast<float>(factor), static_cast<float>(offset)},
                      .bounds = bounds});
}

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
    return add_detector(node, reading, input.bounds(), rule,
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
      return add_detector(node, reading, input.bounds().grown(1, 1), rule, factor, offset * white_of(input));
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
    reading.wire = add_detector(node, reading, bounds.grown(1, 1), Rule::signed_step);
    return add_detector(node, reading, bounds.grown(2, 2), Rule::zero_crossing);
  }
};

const RegisterOp<EdgeDetector> edge_detector;
const RegisterOp<EdgeSobel> edge_sobel;
const RegisterOp<EdgeLaplace> edge_laplace;

}  // namespace
}  // namespace kiln::edge
