#include "ops/arithmetic/operands.hpp"

#include <kiln/engine/point_op.hpp>

#include <limits>

namespace kiln::arithmetic {
namespace {

constexpr Param value_param(double initial, double example, const char* doc) {
  return {.name = "value", .initial = initial, .example = example, .doc = doc};
}

template <class Op>
struct Arithmetic {
  static Wire expand(Expansion& node) { return combine<Op>(node, common_format(node, Light::linear)); }
};

struct Add : Arithmetic<Add> {
  static constexpr OpInfo info{.name = "add", .summary = "Adds a number, or the image on aux.", .aux = Pad::optional};
  static constexpr Param params[]{value_param(0, 0.25, "What to add when there is no aux.")};

  template <class F>
  static F channel(F in, F operand) {
    return in + operand;
  }
};

struct Subtract : Arithmetic<Subtract> {
  static constexpr OpInfo info{
      .name = "subtract", .summary = "Subtracts a number, or the image on aux.", .aux = Pad::optional};
  static constexpr Param params[]{value_param(0, 0.25, "What to subtract when there is no aux.")};

  template <class F>
  static F channel(F in, F operand) {
    return in - operand;
  }
};

struct Divide : Arithmetic<Divide> {
  static constexpr OpInfo info{.name = "divide",
                               .summary = "Divides by a number, or by the image on aux. Dividing by 0 gives 0.",
                               .aux = Pad::optional,
                               .discontinuous = true};
  static constexpr Param params[]{value_param(1, 4, "What to divide by when there is no aux.")};

  template <class F>
  static F channel(F in, F operand) {
    return where(operand == 0, 0, in / operand);
  }
};

struct Gamma : Arithmetic<Gamma> {
  static constexpr OpInfo info{.name = "gamma",
                               .summary = "Raises to the power of a number, or of the image on aux, keeping the sign.",
                               .aux = Pad::optional};
  static constexpr Param params[]{value_param(1, 0.45, "The exponent when there is no aux.")};

  template <class F>
  static F channel(F in, F exponent) {
    const F of_zero = where(exponent > 0, 0, where(exponent == 0, F{1}, std::numeric_limits<float>::infinity()));
    const F power = exp2(exponent * log2(abs(in)));
    return where(in == 0, of_zero, where(in < 0, -power, power));
  }
};

struct Absolute {
  static constexpr OpInfo info{.name = "absolute", .aliases = "abs", .summary = "Drops the sign of linear values."};

  template <class F>
  static F channel(F in) {
    return abs(in);
  }
};

struct Multiply {
  static constexpr OpInfo info{
      .name = "multiply", .summary = "Multiplies by a number, or by the image or mask on aux.", .aux = Pad::optional};
  static constexpr Param params[]{value_param(1, 1.5, "What to multiply by when there is no aux.")};

  template <class F>
  static F channel(F in, F operand) {
    return in * operand;
  }

  static Wire expand(Expansion& node) {
    const auto& aux = node.optional_aux();
    const bool mixed = aux && aux->format().is_data() != node.input().format().is_data();
    if (mixed && (!aux->format().is_data() || aux->format().colours == 1)) return masked(node);
    return combine<Multiply>(node, common_format(node, Light::linear));
  }

  /// A picture masks data by its luminance, and hides it where it is transparent. One channel of data masks a picture.
  static Wire masked(Expansion& node) {
    const Format format = node.input().format().working(Light::linear, Alpha::straight);
    Format mask = node.aux().format().working(Light::linear, Alpha::premultiplied);
    mask.colours = 1;
    PointLayout layout{{{node.input(), format}, {node.aux(), mask}}, format};
    // A drawing may reach far past the data that it masks.
    if (format.is_data()) layout.bounds = node.input().bounds();
    return node.add_point(formula_of<WithAux<Multiply>>(), std::move(layout));
  }
};

const RegisterOp<Add> add;
const RegisterOp<Subtract> subtract;
const RegisterOp<Divide> divide;
const RegisterOp<Multiply> multiply;
const RegisterOp<Gamma> gamma;
const RegisterPointOp<Absolute> absolute;

}  // namespace
}  // namespace kiln::arithmetic
