// Brightens shadows and darkens highlights by laying an inverted, blurred copy of the lightness over the picture.

#include "ops/colour/components.hpp"

#include <algorithm>
#include <cmath>
#include <string>

namespace kiln::tone {
namespace {

constexpr Param percent_param(const char* name, double initial, double min, double example, const char* doc) {
  return {.name = name, .initial = initial, .min = min, .max = 100, .unit = "%", .example = example, .doc = doc};
}

constexpr Param shadows_param = percent_param("shadows", 0, -100, 60, "How much brighter shadows become.");
constexpr Param highlights_param = percent_param("highlights", 0, -100, -60, "How much brighter highlights become.");
constexpr Param whitepoint_param{.name = "whitepoint",
                                 .initial = 0,
                                 .min = -10,
                                 .max = 10,
                                 .unit = "%",
                                 .example = 4,
                                 .doc = "How far below white the lightness lies that becomes white."};
constexpr Param compress_param = percent_param("compress", 50, 0, 20, "Higher values spare more of the mid-tones.");
constexpr Param shadows_chroma_param =
    percent_param("shadows-ccorrect", 100, 0, 30, "How much chroma follows the change in the shadows.");
constexpr Param highlights_chroma_param =
    percent_param("highlights-ccorrect", 50, 0, 80, "The same for the highlights.");

/// The correction of either the shadows or the highlights.
template <class F>
struct Correction {
  /// How many times the overlay is applied, and that rounded up.
  F strength;
  Index<F> passes;
  /// It is 1 to overlay the darkness of the surroundings, and -1 to overlay their lightness.
  F direction;
  /// The share of the chroma that follows the lightness. The rest follows its distance from white.
  F chroma_share;
};

/// `polarity` is 1 for the shadows, and -1 for the highlights.
Correction<Constant> correction_named(const Params& params, const std::string& name, double polarity) {
  constexpr double one_overlay = 50;
  const double amount = params.number(name), strength = std::pow(amount / one_overlay, 2), sign = amount < 0 ? -1 : 1;
  return {.strength = strength,
          .passes = std::ceil(strength),
          .direction = polarity * sign,
          .chroma_share = 0.5 + sign * (params.number(name + "-ccorrect") / 100 - 0.5)};
}

/// Applies a correction with an opacity. Lightness and darkness run from 0 to 1 here.
template <class F>
colour::Lab<F> corrected(colour::Lab<F> lab, const F& darkness, const F& opacity, const Correction<F>& correction) {
  const auto guarded = [](const F& divisor) { return where(divisor < 0, min(divisor, -0.01f), max(divisor, 0.01f)); };
  for (const Index<F> pass : range(correction.passes)) {
    const F done = pass, share = opacity * min(correction.strength - done, 1);
    const F before = lab.lightness;
    const F layer = 0.5f + where(before > 1, -correction.direction, correction.direction) * (darkness - 0.5f);
    const F overlay = where(before > 0.5f, 1 - 2 * (1 - before) * (1 - layer), 2 * before * layer);
    const F after = mix(before, overlay, share);
    const F gain = mix((1 - after) / guarded(1 - before), after / guarded(before), correction.chroma_share);
    const F scale = mix(F{1}, gain, share);
    lab = {after, lab.a * scale, lab.b * scale};
  }
  return lab;
}

struct ShadowsHighlightsCorrection {
  static constexpr OpInfo info{.name = "shadows-highlights-correction",
                               .summary = "Is shadows-highlights with a mask of your own in the place of its blur.",
                               .tolerance = 1e-4};
  static constexpr NamedInput inputs[]{
      {.name = "input", .doc = "The picture."},
      {.name = "aux",
       .optional = true,
       .doc = "Its lightness tells shadows from highlights. Without it nothing changes."}};
  static constexpr Param params[]{shadows_param,  highlights_param,     whitepoint_param,
                                  compress_param, shadows_chroma_param, highlights_chroma_param};

  struct Apply {
    static constexpr int inputs = 2;

    template <class F>
    static Rgba<F> pixel(Rgba<F> in, Rgba<F> mask, F gain, F compress, Correction<F> highlights,
                         Correction<F> shadows) {
      const auto raised = [&](const F& value) { return where(value > 0, value * gain, value); };
      const F darkness = raised(1 - colour::lightness_of(mask.r) * 0.01f), steepness = 1 / (1 - compress);
      colour::Lab<F> lab{raised(in.r * 0.01f), in.g, in.b};
      lab = corrected(lab, darkness, clamp(1 - darkness * steepness, 0, 1), highlights);
      lab = corrected(lab, darkness, clamp((darkness - compress) * steepness, 0, 1), shadows);
      return {lab.lightness * 100, lab.a, lab.b, in.a};
    }
  };

  static Wire add_correction(Expansion& node, const Wire& mask) {
    constexpr double most_compression = 0.99;
    const Params& given = node.params();
    const std::vector<float> constants = constants_of(
        1 / (1 - given.number("whitepoint") / 100), std::min(given.number("compress") / 100, most_compression),
        correction_named(given, "highlights", -1), correction_named(given, "shadows", 1));
    return colour::apply_in(node, colour::Model::lab, node.input().format(), formula_of<Apply>(),
                            {.inputs = {{mask, {.colours = 1}}}, .constants = constants});
  }

  static Wire expand(Expansion& node) {
    if (!node.optional_aux()) return node.input();
    require_colour(node.aux());
    return add_correction(node, node.aux());
  }
};

struct ShadowsHighlights {
  static constexpr OpInfo info{.name = "shadows-highlights",
                               .summary = "Changes the brightness of dark and of light areas, and keeps their detail.",
                               .tolerance = 1e-4};
  // clang-format off
  static constexpr Param params[]{
      shadows_param,
      highlights_param,
      whitepoint_param,
      {.name = "radius", .initial = 100, .min = 0.1, .max = 1500, .unit = "pixels", .example = 3,
       .doc = "The standard deviation of the blur that tells dark areas from light ones."},
      compress_param,
      shadows_chroma_param,
      highlights_chroma_param};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Params& given = node.params();
    const auto is_idle = [&](const char* name) { return std::abs(given.number(name)) < 1e-5; };
    if (is_idle("shadows") && is_idle("highlights") && is_idle("whitepoint")) return node.input();
    require_colour(node.input());
    const double radius = given.number("radius");
    const Wire surroundings =
        node.add("gaussian-blur", {node.add("gray", {node.input()})}, {{"std-dev-x", radius}, {"std-dev-y", radius}});
    return ShadowsHighlightsCorrection::add_correction(node, surroundings);
  }
};

const RegisterOp<ShadowsHighlightsCorrection> shadows_highlights_correction;
const RegisterOp<ShadowsHighlights> shadows_highlights;

}  // namespace
}  // namespace kiln::tone
