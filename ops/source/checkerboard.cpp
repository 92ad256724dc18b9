#include "ops/source/named_format.hpp"

#include <kiln/engine/point_op.hpp>

namespace kiln {
namespace {

struct Checkerboard {
  static constexpr double largest = 2147483647;

  static constexpr OpInfo info{
      .name = "checkerboard", .summary = "Cells of two colours in turn, without end.", .input = Pad::absent};
  // clang-format off
  static constexpr Param params[]{
      {.name = "x", .type = ParamType::integer, .initial = 16, .min = 1, .max = largest, .unit = "pixels", .example = 3,
       .doc = "The width of a cell."},
      {.name = "y", .type = ParamType::integer, .initial = 16, .min = 1, .max = largest, .unit = "pixels", .example = 7,
       .doc = "The height of a cell."},
      {.name = "x-offset", .type = ParamType::integer, .initial = 0, .min = -largest - 1, .max = largest,
       .unit = "pixels", .example = 5, .doc = "Where a cell of the first colour starts."},
      {.name = "y-offset", .type = ParamType::integer, .initial = 0, .min = -largest - 1, .max = largest,
       .unit = "pixels", .example = -2, .doc = "The same along y."},
      {.name = "color1", .type = ParamType::colour, .initial = "black", .example = "navy", .doc = "The first colour."},
      {.name = "color2", .type = ParamType::colour, .initial = "white", .example = "#ffd70080", .doc = "The other."},
      format_param};
  // clang-format on
  static constexpr int inputs = 0;

  /// The quotient may be rounded across a whole number, so the remainder, which is exact, is put right.
  template <class F>
  static auto in_first_of_two(F at, F cell) {
    const F period = 2 * cell, rest = at - period * floor(at * (1 / period));
    return (rest >= 0 && rest < cell) || rest >= period;
  }

  template <class F>
  static Rgba<F> pixel(Position<F> at, F width, F height, F left, F top, Rgba<F> even, Rgba<F> odd) {
    const auto across = in_first_of_two(at.x - left, width), down = in_first_of_two(at.y - top, height);
    const auto is_even = (across && down) || (!across && !down);
    return {where(is_even, even.r, odd.r), where(is_even, even.g, odd.g), where(is_even, even.b, odd.b),
            where(is_even, even.a, odd.a)};
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const std::int64_t width = params.integer("x"), height = params.integer("y");
    const Colour even = params.colour("color1"), odd = params.colour("color2");
    return add_source(node, formula_of<Checkerboard>(),
                      {static_cast<float>(width), static_cast<float>(height),
                       static_cast<float>(params.integer("x-offset") % (2 * width)),
                       static_cast<float>(params.integer("y-offset") % (2 * height)), even.r, even.g, even.b, even.a,
                       odd.r, odd.g, odd.b, odd.a});
  }
};

const RegisterOp<Checkerboard> checkerboard;

}  // namespace
}  // namespace kiln
