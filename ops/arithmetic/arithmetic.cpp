#include "ops/arithmetic/operands.hpp"

#include <kiln/engine/point_op.hpp>

#include <cmath>

namespace kiln::arithmetic {
namespace {

constexpr Param value_param(double initial, double example, const char* doc) {
  return {.name = "value", .initial = initial, .example = example, .doc = doc};
}

/// What arithmetic puts outside the range of a type is a result, and must not pass for a filter's overshoot.
Wire without_overshoot(const Wire& result) {
  Metadata metadata = result.metadata();
  metadata.overshoot = 0;
  return result.with_metadata(std::move(metadata));
}

/// The input times a number. A factor that takes one usual full scale to another, as from 0..255 to 0..1, changes
/// the unit, and so the full scale too. Any other leaves the full scale as it is.
Wire scaled_by(double factor, const Wire& input, const Wire& product) {
  if (!input.format().is_data()) return product;
  constexpr double typing_error = 1e-4;
  const double before = full_scale_of(input.info());
  for (const double after : {1.0, 255.0, 65535.0}) {
    const bool changes_unit = before != after && std::abs(before * factor / after - 1) < typing_error;
    if (changes_unit) return with_full_scale(product, after);
  }
  return factor >= 0 && factor <= 1 ? product : without_overshoot(product);
}

template <class Op>
struct Arithmetic {
  static Wire expand(Expansion& node) {
    return without_overshoot(combine<Op>(node, common_format(node, Light::linear)));
  }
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

struct Divide {
  static constexpr OpInfo info{.name = "divide",
                               .summary = "Divides by a number, or by the image on aux. Dividing by 0 gives 0.",
                               .aux = Pad::optional,
                               .discontinuous = true};
  static constexpr Param params[]{value_param(1, 4, "What to divide by when there is no aux.")};

  template <class F>
  static F channel(F in, F operand) {
    return where(operand == 0, 0, in / operand);
  }

  static Wire expand(Expansion& node) {
    const Wire quotient = combine<Divide>(node, common_format(node, Light::linear));
    return node.optional_aux() ? without_overshoot(quotient)
                               : scaled_by(1 / node.params().number("value"), node.input(), quotient);
  }
};

struct Gamma : Arithmetic<Gamma> {
  static constexpr OpInfo info{.name = "gamma",
                               .summary = "Raises to the power of a number, or of the image on aux, keeping the sign.",
                               .aux = Pad::optional,
                               .unit_range = true};
  static constexpr Param params[]{value_param(1, 0.45, "The exponent when there is no aux.")};

  template <class F>
  static F channel(F in, F exponent) {
    const F power = where(exponent == 0, 1, exp2(exponent * log2(abs(in))));
    return where(in < 0, -power, power);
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
    Wire product = combine<Multiply>(node, common_format(node, Light::linear));
    if (!aux) return scaled_by(node.params().number("value"), node.input(), product);
    // A mask times a scan is in the scan's units, whichever of them comes first.
    if (!product.format().is_data() || full_scale_of(aux->info()) == 1) return product;
    if (full_scale_of(product.info()) != 1) return without_overshoot(product);
    Metadata metadata = product.metadata();
    metadata.full_scale = aux->metadata().full_scale;
    metadata.overshoot = aux->metadata().overshoot;
    metadata.file_type = aux->metadata().file_type;
    return product.with_metadata(std::move(metadata));
  }

  /// A picture masks data by its luminance, and hides it where it is transparent. One channel of data masks a picture.
  static Wire masked(Expansion& node) {
    const Format format = node.input().format().working(Light::linear, Alpha::straight);
    Format mask = node.aux().format().working(Light::linear, Alpha::premultiplied);
    mask.colours = 1;
    PointLayout layout{{{node.input(), format}, {as_mask(node, node.aux()), mask}}, format};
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
