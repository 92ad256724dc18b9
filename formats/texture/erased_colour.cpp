#include "formats/texture/erased_colour.hpp"

#include "formats/texture/block_storage.hpp"

#include <kiln/engine/formula.hpp>

namespace kiln::io {
namespace {

struct EraseHiddenColour {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, F red, F green, F blue, F hiding_alpha) {
    return where(in.a > hiding_alpha, in, Rgba<F>{red, green, blue, in.a});
  }
};

}  // namespace

Wire with_hidden_colour_erased(Expansion& node, const Wire& picture, Light light, SampleType type,
                               const std::array<float, 3>& blank) {
  const Format floats = picture.format().working(light, Alpha::straight);
  const double half_step = is_integer(type) && size_of(type) <= 2 ? 0.5 / largest_sample(type) : 0;
  return node.add_point(formula_of<EraseHiddenColour>(),
                        {.inputs = {{with_alpha_checked(node, picture), floats}},
                         .format = floats,
                         .constants = {blank[0], blank[1], blank[2], static_cast<float>(half_step)}});
}

}  // namespace kiln::io
