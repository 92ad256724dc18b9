#pragma once

#include <kiln/engine/formula.hpp>
#include <kiln/engine/op.hpp>
#include <kiln/engine/random.hpp>

#include <vector>

namespace kiln {

/// A colour as a formula's constant, in the light, alpha and colour space of a format.
KILN_API Rgba<Constant> colour_constant(const Colour& colour, const Format& format);

/// How an op that mixes pixels usually reads an image: as floats in its own channels. Colour gains alpha under
/// `Edge::none`, so that its edges fade out.
KILN_API Reading working_reading(const Wire& image, Light light, Alpha alpha, Edge edge);

namespace detail {

/// The alpha and the edge rule with which a stencil or remap op reads, if it is registered by its formula alone.
template <class Op>
constexpr Alpha alpha_of() {
  if constexpr (requires { Op::alpha; }) return Op::alpha;
  return Alpha::premultiplied;
}
template <class Op>
constexpr Edge edge_of() {
  if constexpr (requires { Op::edge; }) return Op::edge;
  return Edge::clamp;
}

/// Reads all of a node's inputs. The result has the main input's channels, but is coloured if any input is.
KILN_API PointLayout layout_of_inputs(Expansion& node, Light light, Alpha alpha, Edge edge, bool per_channel);

/// How many of a formula's constants a parameter stands for. With a Random, the seed goes into that instead.
constexpr std::size_t constants_for(const Param& param, bool has_random) {
  if (!param.sets.empty() || (has_random && param.name == seed_param.name)) return 0;
  if (param.type == ParamType::colour) return 4;
  return param.type < ParamType::colour ? 1 : 0;
}

/// A node's numbers, booleans, choices and colours, in the order of their declaration. Colours are converted to `seen`.
KILN_API std::vector<float> constants_of_params(const Params& params, const Format& seen, bool has_random);

/// The constants of an op that is registered by its formula alone, which sees pixels in the format `seen`.
template <class Op>
std::vector<float> prepared_constants(Expansion& node, const Format& seen) {
  using Shape = Signature<Op, Traced>;
  if constexpr (!requires { &Op::prepare; }) {
    constexpr std::size_t declared = [] {
      std::size_t count = Shape::has_frame ? width_of<Frame<Traced>, Traced>() : 0;
      for (const Param& param : params_of<Op>()) count += constants_for(param, Shape::has_random);
      return count;
    }();
    static_assert(
        declared == Shape::constants - (Shape::has_table ? 1 : 0),
        "The formula's constants do not match the op's parameters. It needs an F or an Index<F> for each number, "
        "boolean and choice, and an Rgba<F> for each colour, in their order. Or give the op a `prepare`.");
    return constants_of_params(node.params(), seen, Shape::has_random);
  } else if constexpr (is_struct_of_constants<decltype(Op::prepare(node))>) {
    return constants_of(Op::prepare(node));
  } else {
    return Op::prepare(node);
  }
}

/// Fills in the constants and the table of such an op's layout.
template <class Op, class Layout>
void prepare(Expansion& node, Format seen, Layout& layout) {
  static_assert(std::ranges::none_of(inputs_of<Op>(), &NamedInput::optional),
                "A formula gets a pixel from each input, so none can be optional. Use RegisterOp and an `expand`.");
  static_assert(
      !Signature<Op, Traced>::has_random || std::ranges::count(params_of<Op>(), seed_param.name, &Param::name) == 1,
      "A formula that takes a Random needs `seed_param` among its op's params.");
  // Data has no light of its own, so a colour then comes in the op's.
  seen.light = Op::info.light;
  layout.constants = prepared_constants<Op>(node, seen);
  if (Signature<Op, Traced>::has_random) layout.table = random_table(seed_of(node.params()));
}

}  // namespace detail

/// A constant of this type registers a point op. `Op` has a static `info`, usually `params`, perhaps `inputs`, and a
/// formula as `formula_of` describes, which sees straight alpha and the light of `info.light`.
///
/// The formula's constants are the parameters in their declared order, unless `Op` has a `static prepare(const
/// Expansion&)` to work them out. That returns a struct of Constant, or a `std::vector<float>`. If the formula takes a
/// Random, the op declares `seed_param`.
///
/// With `.input = Pad::absent` it is a source without end, which is grey for `channel` and RGBA for `pixel`.
///
/// An op that has an optional input, or that changes channels or bounds, uses RegisterOp and
/// `Expansion::add_point`.
template <class Op>
struct RegisterPointOp {
  RegisterPointOp() noexcept { register_op(definition_of<Op>(&expand)); }

private:
  static Wire expand(Expansion& node) {
    PointLayout layout =
        detail::layout_of_inputs(node, Op::info.light, Alpha::straight, Edge::clamp, detail::HasChannel<Op>);
    detail::prepare<Op>(node, layout.format, layout);
    return node.add_point(formula_of<Op>(), std::move(layout));
  }
};

}  // namespace kiln
