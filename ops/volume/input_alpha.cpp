#include "ops/volume/input_alpha.hpp"

#include <kiln/engine/formula.hpp>

namespace kiln::volume {
namespace {

struct WithInputAlpha {
  static constexpr int inputs = 2;

  template <class F>
  static Rgba<F> pixel(Rgba<F> filtered, Rgba<F> input) {
    return {filtered.r, filtered.g, filtered.b, input.a};
  }
};

}  // namespace

Wire with_input_alpha(Expansion& node, const Wire& filtered) {
  const Format& format = filtered.format();
  if (!format.has_alpha()) return filtered;
  const Format straight = format.working(Light::linear, Alpha::straight);
  return node.add_point(formula_of<WithInputAlpha>(), {{{filtered, format}, {node.input(), format}}, straight});
}

}  // namespace kiln::volume
