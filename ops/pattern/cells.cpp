// Patterns of rectangular cells.

#include "ops/pattern/canvas.hpp"
#include "ops/pattern/signed_power.hpp"

#include <kiln/engine/point_op.hpp>

namespace kiln::pattern {
namespace {

/// Cells of one size along an axis. `start` is the side of a cell nearest to 0, so that a float holds it exactly
/// wherever that matters.
template <class F>
struct Cells {
  F size, start;
};

struct CellAxis {
  CellAxis(const Params& params, const char* size_name, const char* offset_name)
      : size(params.integer(size_name)),
        offset(params.integer(offset_name)),
        start(std::llround(std::remainder(offset, size))) {}

  Cells<Constant> cells() const { return {size, start}; }
  /// The number of the cell that begins at `start`, if cell 0 begins at the offset.
  std::int64_t number_at_start() const { return (start - offset) / size; }

  std::int64_t size, offset, start;
};

struct Grid {
  static constexpr OpInfo info{
      .name = "grid", .summary = "Level and upright lines on a clear ground, without end.", .input = Pad::absent};
  // clang-format off
  static constexpr Param params[]{
      {.name = "x", .type = ParamType::integer, .initial = 32, .min = 1, .max = largest_int, .unit = "pixels",
       .example = 11, .doc = "The distance from one upright line to the next."},
      {.name = "y", .type = ParamType::integer, .initial = 32, .min = 1, .max = largest_int, .unit = "pixels",
       .example = 7, .doc = "The same for the level lines."},
      {.name = "x-offset", .type = ParamType::integer, .initial = 0, .min = least_int, .max = largest_int,
       .unit = "pixels", .example = 5, .doc = "A column at which an upright line starts."},
      {.name = "y-offset", .type = ParamType::integer, .initial = 0, .min = least_int, .max = largest_int,
       .unit = "pixels", .example = -2, .doc = "A row at which a level line starts."},
      {.name = "line-width", .type = ParamType::integer, .initial = 4, .min = 0, .max = largest_int, .unit = "pixels",
       .example = 1, .doc = "The thickness of the upright lines."},
      {.name = "line-height", .type = ParamType::integer, .initial = 4, .min = 0, .max = largest_int, .unit = "pixels",
       .example = 2, .doc = "The thickness of the level lines."},
      {.name = "line-color", .type = ParamType::colour, .initial = "black", .example = "#00308080",
       .doc = "The colour of the lines."}};
  // clang-format on

  template <class F>
  struct Lines {
    Cells<F> columns, rows;
    F width, height;
    Rgba<F> colour;
  };

  static Lines<Constant> prepare(const Expansion& node) {
    const Params& params = node.params();
    return {.columns = CellAxis{params, "x", "x-offset"}.cells(),
            .rows = CellAxis{params, "y", "y-offset"}.cells(),
            .width = params.integer("line-width"),
            .height = params.integer("line-height"),
            .colour = colour_constant(params.colour("line-color"), {})};
  }

  template <class F>
  static Rgba<F> pixel(Position<F> at, Lines<F> lines) {
    const auto is_on_line = mod(at.x - lines.columns.start, lines.columns.size) < lines.width ||
                            mod(at.y - lines.rows.start, lines.rows.size) < lines.height;
    return where(is_on_line, lines.colour, 0);
  }
};

struct BayerMatrix {
  static constexpr int most_subdivisions = 15;

  static constexpr OpInfo info{.name = "bayer-matrix",
                               .summary = "The thresholds of an ordered dither, as a grey pattern without end.",
                               .input = Pad::absent,
                               .light = Light::encoded};
  // clang-format off
  static constexpr Param params[]{
      {.name = "subdivisions", .type = ParamType::integer, .initial = 1, .min = 0, .max = most_subdivisions,
       .example = 3, .doc = "The matrix has 2^subdivisions cells along each side."},
      {.name = "x-scale", .type = ParamType::integer, .initial = 1, .min = 1, .max = largest_int, .unit = "pixels",
       .example = 3, .doc = "The width of a cell."},
      {.name = "y-scale", .type = ParamType::integer, .initial = 1, .min = 1, .max = largest_int, .unit = "pixels",
       .example = 2, .doc = "Its height."},
      {.name = "rotation", .type = ParamType::choice, .initial = "0", .choices = "0 90 180 270",
       .doc = "How many degrees the matrix is turned anticlockwise."},
      {.name = "reflect", .type = ParamType::boolean, .initial = false, .doc = "Then swaps its left and right."},
      {.name = "amplitude", .initial = 0, .example = -1, .doc = "The values span 2^amplitude."},
      {.name = "offset", .initial = 0, .example = 0.25, .doc = "Is added to the values."},
      exponent_param,
      {.name = "x-offset", .type = ParamType::integer, .initial = 0, .min = least_int, .max = largest_int,
       .unit = "pixels", .example = 5, .doc = "A column at which the matrix starts."},
      {.name = "y-offset", .type = ParamType::integer, .initial = 0, .min = least_int, .max = largest_int,
       .unit = "pixels", .example = -2, .doc = "A row at which it starts."}};
  // clang-format on

  template <class F>
  struct Matrix {
    Cells<F> columns, rows;
    F first_column, first_row;
    Index<F> subdivisions;
    /// The order of the four quarters, row by row.
    F quarters[4];
    F gain, offset;
    SignedPower<F> curve;
  };

  static Matrix<Constant> prepare(const Expansion& node) {
    const Params& params = node.params();
    std::array order{0, 2, 3, 1};
    for (int turn = 0; turn < params.choice<int>("rotation"); ++turn) order = {order[1], order[3], order[0], order[2]};
    if (params.boolean("reflect")) order = {order[1], order[0], order[3], order[2]};

    const CellAxis across{params, "x-scale", "x-offset"}, down{params, "y-scale", "y-offset"};
    constexpr std::int64_t longest_period = 1 << most_subdivisions;
    return {.columns = across.cells(),
            .rows = down.cells(),
            .first_column = across.number_at_start() % longest_period,
            .first_row = down.number_at_start() % longest_period,
            .subdivisions = params.integer("subdivisions"),
            .quarters = {order[0], order[1], order[2], order[3]},
            .gain = power_of_two(params.number("amplitude")),
            .offset = limited(params.number("offset")),
            .curve = SignedPower<Constant>::of(params)};
  }

  /// The lowest bits of a cell's column and row give the most significant digit of its value, in base 4.
  template <class F>
  static F channel(Position<F> at, Matrix<F> matrix) {
    Int<F> column = to_int(floor((at.x - matrix.columns.start) / matrix.columns.size) + matrix.first_column);
    Int<F> row = to_int(floor((at.y - matrix.rows.start) / matrix.rows.size) + matrix.first_row);
    F value = 0, unit = 1;
    for ([[maybe_unused]] const Index<F> level : range(matrix.subdivisions)) {
      const auto is_left = (column & 1) == 0;
      unit *= 0.25f;
      value += unit * where((row & 1) == 0, where(is_left, matrix.quarters[0], matrix.quarters[1]),
                            where(is_left, matrix.quarters[2], matrix.quarters[3]));
      column = column >> 1;
      row = row >> 1;
    }
    return matrix.curve(matrix.offset + matrix.gain * (value + unit * 0.5f));
  }
};

const RegisterPointOp<Grid> grid;
const RegisterPointOp<BayerMatrix> bayer_matrix;

}  // namespace
}  // namespace kiln::pattern
