#include <kiln/engine/interval.hpp>
#include <kiln/engine/stencil_op.hpp>

namespace kiln::repair {
namespace {

/// A line is a row or a column.
template <class F>
struct Fields {
  /// The step from one line to the next.
  Index<F> dx, dy;
  /// The image's first and last line, and the number of any line that is replaced.
  F first, last, replaced;
  /// The lines on each side that are averaged, and how many of those are kept ones.
  F size;
  Index<F> kept_lines;
};

struct Deinterlace {
  static constexpr OpInfo info{.name = "deinterlace",
                               .summary = "Replaces every other row or column by the mean of those beside it."};
  // clang-format off
  static constexpr Param params[]{
      {.name = "keep", .type = ParamType::choice, .initial = "even", .choices = "even odd",
       .doc = "Which lines stay. The input's first line is number 1, and so is odd."},
      {.name = "orientation", .type = ParamType::choice, .initial = "horizontal", .choices = "horizontal vertical",
       .doc = "Whether the lines are rows or columns."},
      {.name = "size", .type = ParamType::integer, .initial = 1, .min = 0, .max = 100, .unit = "pixels", .example = 3,
       .doc = "How far the mean reaches on each side."}};
  // clang-format on

  /// It weights by alpha itself, so that the lines that are kept pass unchanged. Data has no alpha.
  template <class F>
  static Rgba<F> pixel(Window<Rgba<F>> in, Position<F> at, Fields<F> fields, F has_alpha) {
    const F line = at.x * fields.dx + at.y * fields.dy;
    Rgba<F> sum{};
    F total = 0;
    for (const Index<F> i : range(fields.kept_lines)) {
      // A kept line also stands in for the replaced one beyond it.
      const F weight = min(fields.size - 2 * i, 2);
      const auto add = [&](const Index<F>& step) {
        const Rgba<F> c = in(step * fields.dx, step * fields.dy);
        const F opacity = where(has_alpha > 0, c.a, 1);
        const auto is_inside = line + step >= fields.first && line + step <= fields.last;
        sum += where(is_inside, map_rgb(c, [&](const F& colour) { return colour * opacity; }) * weight, 0);
        total += where(is_inside, weight, 0);
      };
      add(-2 * i - 1);
      add(2 * i + 1);
    }
    const F colour_total = where(has_alpha > 0, sum.a, total), share = where(colour_total == 0, 0, 1 / colour_total);
    const Rgba<F> mean{sum.r * share, sum.g * share, sum.b * share, sum.a / total};
    return where(fract((line - fields.replaced) * 0.5f) == 0 && total > 0, mean, in(0, 0));
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const std::int64_t size = params.integer("size");
    if (size == 0) return node.input();
    const Region& bounds = node.input().bounds();
    const bool has_rows = params.text("orientation") == "horizontal";
    const Interval lines = axes_of(bounds).at(has_rows ? 1 : 0);
    const Fields<Constant> fields{.dx = !has_rows,
                                  .dy = has_rows,
                                  .first = lines.start,
                                  .last = lines.last(),
                                  .replaced = ((bounds.bounded() ? lines.start : 0) + params.choice<int>("keep")) & 1,
                                  .size = size,
                                  .kept_lines = divide_up(size, 2)};
    const Reading reading = working_reading(node.input(), Light::linear, Alpha::straight, Edge::clamp);
    return add_stencil(node, stencil_of<Deinterlace>(),
                       {{reading}, reading.format, constants_of(fields, reading.format.has_alpha())});
  }
};

const RegisterOp<Deinterlace> deinterlace;

}  // namespace
}  // namespace kiln::repair
