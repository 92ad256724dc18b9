// The separable blend modes of W3C's Compositing and Blending.
//
// Each says what a channel is where both layers cover the pixel. The source s and the backdrop d come premultiplied
// by their alphas sa and da, and so is the answer, by both.

#include "ops/composite/layers.hpp"

namespace kiln::composite {
namespace {

Wire add_blend(Expansion& node, const Formula& formula) {
  if (node.optional_input() && !node.optional_aux()) return node.input();
  PointLayout layers = premultiplied_layers(node);
  drop_needless_alpha(layers);
  return node.add_point(formula, std::move(layers));
}

template <class Mode>
struct Blend {
  static constexpr Param params[]{srgb_param};
  static constexpr int inputs = 2;

  template <class F>
  static F coverage(const F& sa, const F& da) {
    return sa + da - sa * da;
  }

  template <class F>
  static Rgba<F> pixel(Rgba<F> below, Rgba<F> above) {
    const F sa = above.a, da = below.a, alpha = Mode::coverage(sa, da);
    const auto blended = [&](const F& s, const F& d) {
      // The result ends at white, plus whatever light the layers bring above white.
      const F ceiling = alpha + max(s - sa, 0) + max(d - da, 0);
      return clamp(Mode::overlap(s, sa, d, da) + s * (1 - da) + d * (1 - sa), 0, ceiling);
    };
    return {blended(above.r, below.r), blended(above.g, below.g), blended(above.b, below.b), alpha};
  }

  static Wire expand(Expansion& node) { return add_blend(node, formula_of<Blend>()); }
};

struct Plus : Blend<Plus> {
  static constexpr OpInfo info =
      layer_op("plus", "Adds the light and the alpha of aux. Colours within 0 and 1 add up to white at most.");

  template <class F>
  static F coverage(const F& sa, const F& da) {
    return min(sa + da, 1);
  }
  template <class F>
  static F overlap(F s, F sa, F d, F da) {
    return s * da + d * sa;
  }
};

struct Screen : Blend<Screen> {
  static constexpr OpInfo info = layer_op("screen", "Lightens by aux, as if both were projected on one screen.");

  /// Above white the formula would darken, so there the brighter layer shows.
  template <class F>
  static F overlap(F s, F sa, F d, F da) {
    return where(s > sa || d > da, max(s * da, d * sa), s * da + d * (sa - s));
  }
};

struct Darken : Blend<Darken> {
  static constexpr OpInfo info = layer_op("darken", "Keeps the darker of the input and aux, in each channel.");

  template <class F>
  static F overlap(F s, F sa, F d, F da) {
    return min(s * da, d * sa);
  }
};

struct Lighten : Blend<Lighten> {
  static constexpr OpInfo info = layer_op("lighten", "Keeps the lighter of the input and aux, in each channel.");

  template <class F>
  static F overlap(F s, F sa, F d, F da) {
    return max(s * da, d * sa);
  }
};

struct Difference : Blend<Difference> {
  static constexpr OpInfo info = layer_op("difference", "Takes the darker of the input and aux from the lighter.");

  template <class F>
  static F overlap(F s, F sa, F d, F da) {
    return abs(s * da - d * sa);
  }
};

struct Exclusion : Blend<Exclusion> {
  static constexpr OpInfo info = layer_op("exclusion", "Inverts the input as far as aux is light.");

  template <class F>
  static F overlap(F s, F sa, F d, F da) {
    return s * (da - d) + d * (sa - s);
  }
};

struct HardLight : Blend<HardLight> {
  static constexpr OpInfo info = layer_op("hard-light", "Multiplies where aux is dark, and screens where it is light.");

  template <class F>
  static F overlap(F s, F sa, F d, F da) {
    return where(2 * s < sa, 2 * s * d, Screen::overlap(2 * s - sa, sa, d, da));
  }
};

struct Overlay : Blend<Overlay> {
  static constexpr OpInfo info =
      layer_op("overlay", "Multiplies by aux where the input is dark, and screens where it is light.");

  template <class F>
  static F overlap(F s, F sa, F d, F da) {
    return HardLight::overlap(d, da, s, sa);
  }
};

struct SoftLight : Blend<SoftLight> {
  static constexpr OpInfo info =
      layer_op("soft-light", "Gently darkens where aux is dark, and lightens where it is light.");

  template <class F>
  static F overlap(F s, F sa, F d, F da) {
    const F lean = 2 * s - sa, c = where(da > 0, d / da, 0);
    const F lightest = where(c <= 0.25f, ((16 * c - 12) * c + 4) * c, sqrt(max(c, 0)));
    return d * sa + lean * where(lean < 0, d * (1 - c), da * lightest - d);
  }
};

struct ColourDodge : Blend<ColourDodge> {
  static constexpr OpInfo info = with_jumps(layer_op("color-dodge", "Lightens by dividing by the inverse of aux."));

  template <class F>
  static F overlap(F s, F sa, F d, F da) {
    return where(d * sa >= da * (sa - s), sa * max(da, d), d * sa * sa / (sa - s));
  }
};

struct ColourBurn : Blend<ColourBurn> {
  static constexpr OpInfo info = with_jumps(layer_op("color-burn", "Darkens by dividing the input's inverse by aux."));

  template <class F>
  static F overlap(F s, F sa, F d, F da) {
    const F excess = s * da - (da - d) * sa;
    return where(excess > 0, sa * excess / s, 0);
  }
};

const RegisterOp<Plus> plus;
const RegisterOp<Screen> screen;
const RegisterOp<Darken> darken;
const RegisterOp<Lighten> lighten;
const RegisterOp<Difference> difference;
const RegisterOp<Exclusion> exclusion;
const RegisterOp<HardLight> hard_light;
const RegisterOp<Overlay> overlay;
const RegisterOp<SoftLight> soft_light;
const RegisterOp<ColourDodge> colour_dodge;
const RegisterOp<ColourBurn> colour_burn;

}  // namespace
}  // namespace kiln::composite
