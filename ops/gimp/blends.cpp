// The blend functions of GIMP's layer modes, on straight colours.
//
// Related modes share a formula and are told apart by a constant, so that there are few kernels to build.

#include "ops/gimp/blends.hpp"

#include "ops/colour/models.hpp"
#include "ops/gimp/luminance.hpp"

namespace kiln::gimp {
namespace {

/// What GIMP takes for zero in a quotient.
constexpr float negligible = 1e-6f;

/// It is finite whatever the divisor, and 0 over 0 is 0.
template <class F>
F safe_quotient(const F& dividend, const F& divisor) {
  return where(abs(dividend) > negligible, clamp(dividend / divisor, -1 / negligible, 1 / negligible), 0);
}

template <class F>
auto is(const F& mode, Mode wanted) {
  return mode == static_cast<float>(wanted);
}

/// The factors of a sum of the backdrop, the layer, their product and 1.
template <class F>
struct Terms {
  F below, above, product, constant;
};

struct Polynomial {
  static constexpr int inputs = 2;

  template <class F>
  static F channel(F below, F above, Terms<F> terms) {
    return below * terms.below + above * terms.above + below * above * terms.product + terms.constant;
  }
};

std::optional<Terms<Constant>> terms_of(Mode mode) {
  // clang-format off
  switch (mode) {
    case Mode::multiply:      return {{0,  0,  1,  0}};
    case Mode::screen:        return {{1,  1, -1,  0}};
    case Mode::addition_legacy:
    case Mode::addition:      return {{1,  1,  0,  0}};
    case Mode::subtract:      return {{1, -1,  0,  0}};
    case Mode::exclusion:     return {{1,  1, -2,  0}};
    case Mode::linear_burn:   return {{1,  1,  0, -1}};
    case Mode::linear_light:  return {{1,  2,  0, -1}};
    case Mode::grain_merge:   return {{1,  1,  0, -0.5}};
    case Mode::grain_extract: return {{1, -1,  0,  0.5}};
    default:                  return std::nullopt;
  }
  // clang-format on
}

struct Contrast {
  static constexpr int inputs = 2;

  template <class F>
  static F channel(F below, F above, F mode) {
    const F multiplied = 2 * below * above, screened = 1 - 2 * (1 - below) * (1 - above);
    F result = abs(below - above);
    const auto offer = [&](Mode its_mode, const F& value) { result = where(is(mode, its_mode), value, result); };
    offer(Mode::darken_only, min(below, above));
    offer(Mode::lighten_only, max(below, above));
    offer(Mode::overlay, where(below < 0.5f, multiplied, screened));
    offer(Mode::softlight, below * below + multiplied * (1 - below));
    offer(Mode::hardlight, min(where(above > 0.5f, screened, multiplied), 1));
    offer(Mode::pin_light, where(above > 0.5f, max(below, 2 * above - 1), min(below, 2 * above)));
    offer(Mode::hard_mix, where(below + above < 1, F{0}, 1));
    return result;
  }
};

/// `vivid_light` burns where the layer is dark and dodges where it is light, both twice as strongly.
struct Division {
  static constexpr int inputs = 2;

  template <class F>
  static F channel(F below, F above, F mode) {
    const auto is_vivid = is(mode, Mode::vivid_light);
    const auto burns = is(mode, Mode::burn) || (is_vivid && above <= 0.5f);
    const F divisor = where(burns || is(mode, Mode::divide), above, 1 - above) * where(is_vivid, F{2}, 1);
    const F quotient = safe_quotient(where(burns, 1 - below, below), divisor);
    const F limited = where(is_vivid, min(quotient, 1), quotient);
    return where(burns, 1 - limited, limited);
  }
};

/// A hue is how the middle channel lies between the other two. So each of these modes only scales and shifts the
/// channels of the colour whose hue it keeps.
struct Hexagonal {
  static constexpr int inputs = 2;

  template <class F>
  static Rgba<F> pixel(Rgba<F> below, Rgba<F> above, F mode) {
    const F below_top = colour::greatest_channel(below), below_range = below_top - colour::least_channel(below);
    const F above_top = colour::greatest_channel(above), above_range = above_top - colour::least_channel(above);
    const F below_middle = below_top - below_range * 0.5f, above_middle = above_top - above_range * 0.5f;
    const auto takes_hue = is(mode, Mode::hsv_hue) && above_range > negligible;
    const auto takes_saturation = is(mode, Mode::hsv_saturation) && below_range > negligible;

    // The level `from` moves to `to`, and distances from it are multiplied by `wanted` over `present`.
    F from = below_top, to = below_top, wanted = 1, present = 1;
    const auto offer = [&](const auto& applies, const F& its_from, const F& its_to, const F& its_wanted,
                           const F& its_present) {
      from = where(applies, its_from, from);
      to = where(applies, its_to, to);
      wanted = where(applies, its_wanted, wanted);
      present = where(applies, its_present, present);
    };
    offer(takes_hue, above_top, below_top, below_range, above_range);
    offer(takes_saturation, below_top, below_top, where(above_top > negligible, above_range / above_top, 0) * below_top,
          below_range);
    offer(is(mode, Mode::hsv_value), below_top, above_top, above_top, below_top);
    offer(is(mode, Mode::hsl_color), above_middle, below_middle, min(below_middle, 1 - below_middle),
          min(above_middle, 1 - above_middle));

    const F scale = where(abs(present) > negligible, wanted / present, 0);
    return map_rgb(where(takes_hue || is(mode, Mode::hsl_color), above, below),
                   [&](const F& c) { return to + (c - from) * scale; });
  }
};

struct ByLuminance {
  static constexpr int inputs = 2;

  template <class F>
  static Rgba<F> pixel(Rgba<F> below, Rgba<F> above, F mode, Rgba<F> weights) {
    const F under = weighted_sum(below, weights), over = weighted_sum(above, weights);
    const auto shows_layer =
        (is(mode, Mode::luma_darken_only) && over < under) || (is(mode, Mode::luma_lighten_only) && over > under);
    return where(shows_layer, above, below) * where(is(mode, Mode::luminance), safe_quotient(over, under), 1);
  }
};

/// As in GIMP, the channels are taken for Lab whichever space they are in.
struct Lch {
  static constexpr int inputs = 2;

  template <class F>
  static Rgba<F> pixel(Rgba<F> below, Rgba<F> above, F mode) {
    const auto chroma_of = [](const Rgba<F>& lab) { return colour::chroma_of(colour::Lab<F>{lab.r, lab.g, lab.b}); };
    const F under = chroma_of(below), over = chroma_of(above);
    const auto takes_hue = is(mode, Mode::lch_hue) && over > colour::least_chroma;
    const auto takes_chroma = is(mode, Mode::lch_chroma) && under > colour::least_chroma;
    const F scale =
        where(takes_hue, under, where(takes_chroma, over, 1)) / where(takes_hue, over, where(takes_chroma, under, 1));
    const Rgba<F> tint = where(takes_hue || is(mode, Mode::lch_color), above, below);
    return {where(is(mode, Mode::lch_lightness), above.r, below.r), tint.g * scale, tint.b * scale, 1};
  }
};

/// The most transparent colour that gives the backdrop when it is laid over the layer's colour.
struct ColourErase {
  static constexpr int inputs = 2;

  template <class F>
  static Rgba<F> pixel(Rgba<F> below, Rgba<F> above) {
    const auto alpha_for = [](const F& wanted, const F& erased) {
      const F key = clamp(erased, 0, 1), distance = clamp(wanted, 0, 1) - key;
      return where(abs(distance) > negligible, distance / where(distance > 0, 1 - key, -key), 0);
    };
    const F alpha = max(max(alpha_for(below.r, above.r), alpha_for(below.g, above.g)), alpha_for(below.b, above.b));
    const Rgba<F> rest = above + (below - above) * where(alpha > 0, 1 / alpha, 0);
    return {rest.r, rest.g, rest.b, alpha};
  }
};

}  // namespace

Wire add_blend(Expansion& node, Mode mode, const Reading& backdrop, const Reading& layer) {
  Format format = backdrop.format;
  format.alpha = mode == Mode::color_erase ? Alpha::straight : Alpha::none;
  const auto add = [&](const Formula& formula, std::vector<float> constants) {
    return node.add_point(formula, {{backdrop, layer}, format, std::move(constants)});
  };
  if (const auto terms = terms_of(mode)) return add(formula_of<Polynomial>(), constants_of(*terms));
  if (mode == Mode::hardlight_legacy) mode = Mode::hardlight;
  const auto choice = static_cast<float>(mode);
  if (mode <= Mode::hard_mix) return add(formula_of<Contrast>(), {choice});
  if (mode <= Mode::vivid_light) return add(formula_of<Division>(), {choice});
  if (mode <= Mode::hsl_color) return add(formula_of<Hexagonal>(), {choice});
  if (is_lch(mode)) return add(formula_of<Lch>(), {choice});
  if (mode == Mode::color_erase) return add(formula_of<ColourErase>(), {});
  return add(formula_of<ByLuminance>(), constants_of(choice, luminance_weights(format)));
}

}  // namespace kiln::gimp
