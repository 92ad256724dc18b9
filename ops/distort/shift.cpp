#include "ops/distort/distortion.hpp"

namespace kiln::distort {
namespace {

struct Shift {
  static constexpr OpInfo info{
      .name = "shift", .summary = "Slides each row or each column by a random distance.", .tolerance = 0};
  // clang-format off
  static constexpr Param params[]{
      {.name = "shift", .type = ParamType::integer, .initial = 5, .min = 0, .max = 200, .unit = "pixels", .example = 9,
       .doc = "The greatest distance. The bounds grow by as much at both ends of the lines."},
      {.name = "direction", .type = ParamType::choice, .initial = "horizontal", .choices = "horizontal vertical",
       .doc = "With horizontal the rows slide, and with vertical the columns."},
      seed_param};
  // clang-format on

  /// `along` is a step of one pixel along a line. `first_line` is the absolute number of the input's first.
  template <class F>
  static Position<F> source(Position<F> to, Position<F> along, F first_line, Index<F> most, Random<F> random) {
    const Int<F> line = to_int(to.x * along.y + to.y * along.x + first_line);
    const Uint<F> choices = 2 * most + 1;
    const F reach = most, distance = to_float(Int<F>{random.bits(line, 0) % choices}) - reach;
    return to + along * clamp(distance, -reach, reach);
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const Region& bounds = node.input().bounds();
    const std::int64_t most = params.integer("shift");
    if (most == 0 || bounds.empty()) return node.input();
    const bool slides_rows = params.text("direction") == "horizontal";
    const auto [x, y] = remap_origin(bounds);
    return add_remap(
        node, remap_of<Shift>(),
        {.image = sampled_input(node, Edge::clamp),
         .constants = constants_of(Position<Constant>{slides_rows, !slides_rows}, slides_rows ? y : x, most),
         .table = random_table(seed_of(params)),
         .sampler = Sampler::nearest,
         .bounds = with_margins(bounds, slides_rows ? most : 0, slides_rows ? 0 : most)});
  }
};

const RegisterOp<Shift> shift;

}  // namespace
}  // namespace kiln::distort
