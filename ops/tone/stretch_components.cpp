// The ops that stretch some components of a colour model until the whole image fills their range.

#include "ops/colour/components.hpp"

namespace kiln::tone {
namespace {

struct StretchComponents {
  /// Each component is stretched to run from 0 to its `top`. One whose top is 0 is left alone.
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> top, F least_span, Rgba<F> least, Rgba<F> greatest) {
    const auto stretched = [&](const F& value, const F& new_high, const F& low, const F& high) {
      return where(new_high > 0 && high - low >= least_span, (value - low) * (new_high / (high - low)), value);
    };
    return {stretched(in.r, top.r, least.r, greatest.r), stretched(in.g, top.g, least.g, greatest.g),
            stretched(in.b, top.b, least.b, greatest.b), in.a};
  }
};

/// A component that spans less than `least_span` is flat, and stretching it would only show rounding errors.
Wire stretch_components(Expansion& node, colour::Model model, const Rgba<Constant>& top, float least_span) {
  // The components are computed once for their ranges and again for the result, so that no copy of them is held.
  const Wire ranges =
      node.add_reduction({.fold = Reduction::Fold::range, .values = colour::add_components(node, node.input(), model)});
  return colour::apply_in(node, model, node.input().format(), formula_of<StretchComponents>(),
                          {.constants = constants_of(top, least_span), .computed_constants = ranges});
}

struct ColourEnhance {
  static constexpr OpInfo info{.name = "color-enhance",
                               .summary = "Scales the chroma of the whole image to run from 0 to 100, in CIE LCh.",
                               .tolerance = 1e-4};

  static Wire expand(Expansion& node) {
    return stretch_components(node, colour::Model::lch, {0, 100, 0, 0}, colour::least_chroma);
  }
};

struct StretchContrastHsv {
  static constexpr OpInfo info{
      .name = "stretch-contrast-hsv",
      .summary = "Scales the saturation and the value of the whole image to run from 0 to 1, and keeps hues."};

  static Wire expand(Expansion& node) { return stretch_components(node, colour::Model::hsv, {0, 1, 1, 0}, 1e-5f); }
};

const RegisterOp<ColourEnhance> colour_enhance;
const RegisterOp<StretchContrastHsv> stretch_contrast_hsv;

}  // namespace
}  // namespace kiln::tone
