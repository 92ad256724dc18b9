#include "ops/source/named_format.hpp"

#include <kiln/engine/point_op.hpp>

namespace kiln {
namespace {

struct FlatColour {
  static constexpr OpInfo info{.name = "color", .summary = "One colour, without end.", .input = Pad::absent};
  static constexpr Param params[]{
      {.name = "value", .type = ParamType::colour, .initial = "black", .example = "#ff800080", .doc = "The colour."},
      format_param};
  static constexpr int inputs = 0;

  template <class F>
  static Rgba<F> pixel(Rgba<F> value) {
    return value;
  }

  static Wire expand(Expansion& node) {
    const Colour value = node.params().colour("value");
    return add_source(node, formula_of<FlatColour>(), {value.r, value.g, value.b, value.a});
  }
};

const RegisterOp<FlatColour> flat_colour;

}  // namespace
}  // namespace kiln
