#pragma once

#include <kiln/engine/formula.hpp>
#include <kiln/engine/op.hpp>

namespace kiln::arithmetic {

/// The format in which a node's input meets its aux: the input's, with as many channels as the wider of the two has.
/// Throws Error when one is data and the other colour, or when their channels do not pair up.
Format common_format(const Expansion& node, Light light);

/// Whether the first bounds contain the second. A picture repeats along z.
bool covers(const Region& outer, Region inner);

/// The same data with another full scale.
Wire with_full_scale(const Wire& data, double full_scale);

/// An image as the mask of a picture. Data from a picture file counts as shares of its full scale, and other data as
/// its raw values.
Wire as_mask(Expansion& node, const Wire& mask);

/// `Op`'s formula, with its second operand taken from aux instead of from a parameter.
template <class Op>
struct WithAux {
  static constexpr int inputs = 2;

  template <class F>
  static F channel(F in, F aux) {
    return Op::channel(in, aux);
  }
};

/// Plans `Op::channel(input, operand)` in `format`, where the operand is aux, or else the parameter `value`.
template <class Op>
Wire combine(Expansion& node, const Format& format) {
  const Reading input{node.input(), format};
  if (!node.optional_aux()) {
    return node.add_point(formula_of<Op>(), {{input}, format, {static_cast<float>(node.params().number("value"))}});
  }
  const Reading aux{node.aux(), format.working(format.light, Alpha::none)};
  return node.add_point(formula_of<WithAux<Op>>(), {{input, aux}, format});
}

}  // namespace kiln::arithmetic
