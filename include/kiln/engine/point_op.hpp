#pragma once

#include <kiln/engine/formula.hpp>
#include <kiln/engine/op.hpp>

#include <vector>

namespace kiln {

namespace detail {

/// Plans a formula over a node's input, in the input's channels.
KILN_API Wire expand_point_op(Expansion& node, const Formula& formula, Light light, std::vector<float> constants);

/// A node's numbers, booleans, choices and colours, in the order of their declaration.
KILN_API std::vector<float> constants_of(const Expansion& node, Light light);

}  // namespace detail

/// A constant of this type registers a point op with one input. `Op` has a static `info`, usually `params`, and a
/// formula as `formula_of` describes, which sees straight alpha and the light of `info.light`.
///
/// The formula's constants are the parameters in their declared order, unless `Op` has a
/// `static std::vector<float> prepare(const Expansion&)` to work them out.
///
/// An op that has no input or two, or that changes channels or bounds, uses RegisterOp and `Expansion::add_point`.
template <class Op>
struct RegisterPointOp {
  RegisterPointOp() noexcept { register_op(definition_of<Op>(&expand)); }

private:
  static Wire expand(Expansion& node) {
    if constexpr (requires { &Op::prepare; }) {
      return detail::expand_point_op(node, formula_of<Op>(), Op::info.light, Op::prepare(node));
    } else {
      return detail::expand_point_op(node, formula_of<Op>(), Op::info.light,
                                     detail::constants_of(node, Op::info.light));
    }
  }
};

}  // namespace kiln
