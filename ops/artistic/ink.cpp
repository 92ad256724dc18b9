// The ops that ink what is darker than its surroundings. Both judge a pixel by its ratio: that of a slight blur of the
// luminance to a wide one.

#include "ops/artistic/blur_radius.hpp"
#include "ops/colour/models.hpp"
#include "ops/histogram/found_values.hpp"
#include "ops/histogram/histograms.hpp"

#include <kiln/engine/formula.hpp>

#include <limits>
#include <numeric>

namespace kiln::artistic {
namespace {

/// On black the ratio is 1, as in any other flat area.
template <class F>
F ratio_of(const F& detail, const F& surroundings) {
  return where(surroundings == 0, 1, detail / surroundings);
}

/// The slight and the wide blur of a node's input, as grey in this light.
std::vector<Reading> blurs_of(Expansion& node, double detail_radius, Light light) {
  const Wire& input = node.input();
  if (!input.bounds().bounded()) throw Error("the input has no edges; crop it first");
  Format grey = input.format().working(Light::linear, Alpha::premultiplied);
  grey.colours = 1;
  const Wire luminance = node.add_copy(input, grey, input.bounds());
  const Format straight{.colours = 1, .light = light, .space = grey.space};
  return {{add_blur_of_radius(node, luminance, detail_radius), straight},
          {add_blur_of_radius(node, luminance, node.params().number("mask-radius")), straight}};
}

/// The ratios over which the ink fades. They end at `threshold`, and `share` of the darker pixels lie before them.
struct Ramp {
  double threshold, share;
  /// The width is found to one part in this many.
  int bins;

  double width_for(histogram::Counts counts) const {
    const auto darker = static_cast<double>(std::reduce(counts.begin(), counts.end()));
    if (darker == 0 || share == 0) return 1;
    std::uint64_t so_far = 0;
    for (int bin = 0; bin < bins; ++bin) {
      so_far += counts[bin];
      if (static_cast<double>(so_far) > share * darker) return threshold - static_cast<double>(bin) / bins;
    }
    return 0;
  }
};

/// In a flat area the two blurs differ by their rounding errors, which must not count as darkness.
constexpr float ratio_noise = 1e-5f;

/// The ratios below a threshold. The others become NaN, which a histogram leaves out.
struct LowRatios {
  static constexpr int inputs = 2;

  template <class F>
  static F channel(F detail, F surroundings, F threshold) {
    const F ratio = ratio_of(detail, surroundings);
    return where(ratio >= 0 && ratio < threshold - ratio_noise, ratio, std::numeric_limits<float>::quiet_NaN());
  }
};

/// Finds the width of a ramp from the whole image, as a computed constant.
Wire add_ramp_width(Expansion& node, const std::vector<Reading>& blurs, const Ramp& ramp) {
  const Format numbers{.colours = 1, .light = Light::data};
  const Wire ratios = node.add_point(formula_of<LowRatios>(), {blurs, numbers, constants_of(ramp.threshold)});
  const auto conclude = [ramp](const histogram::Histograms& histograms) {
    return ValueTable{{{"ramp", {ramp.width_for(histograms.of(0))}}}};
  };
  const Summary width = histogram::add_histograms(node, {.samples = {ratios, numbers},
                                                         .binning = histogram::Bins::intervals_over({0, 1}, ramp.bins),
                                                         .conclude = conclude});
  return histogram::add_found_values(node, width, 1);
}

struct Cartoon {
  static constexpr OpInfo info{.name = "cartoon",
                               .summary = "Draws black outlines where the picture is darker than its surroundings.",
                               .tolerance = 1e-3,  // a narrow ramp magnifies the blurs' rounding errors
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "mask-radius", .initial = 7, .min = 0, .max = 50, .unit = "pixels", .example = 3,
       .doc = "How far the surroundings reach. A larger radius gives thicker lines."},
      {.name = "pct-black", .initial = 0.2, .min = 0, .max = 1, .example = 0.6,
       .doc = "The share of the darker pixels, in the whole image, that turn fully black."}};
  // clang-format on
  static constexpr int inputs = 3;

  /// It replaces the luma of BT.601, and keeps the colour differences.
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> detail, Rgba<F> surroundings, F ramp_width) {
    const F darkness = (1 - ratio_noise) - ratio_of(detail.r, surroundings.r);
    const F luma = max(detail.r, 0) * where(darkness > 0, max(1 - darkness / ramp_width, 0), 1);
    const F change = where(surroundings.r == 0, 0, luma) - (0.299f * in.r + 0.587f * in.g + 0.114f * in.b);
    return map_rgb(in, [&](const F& c) { return c + change; });
  }

  static Wire expand(Expansion& node) {
    const Format format = colour::colour_input(node, Light::encoded);
    if (node.input().bounds().empty()) return node.input();
    const std::vector<Reading> blurs = blurs_of(node, 1, Light::encoded);
    const Ramp ramp{.threshold = 1, .share = node.params().number("pct-black"), .bins = 100};
    return node.add_point(formula_of<Cartoon>(), {.inputs = {{node.input(), format}, blurs[0], blurs[1]},
                                                  .format = format,
                                                  .computed_constants = add_ramp_width(node, blurs, ramp)});
  }
};

struct Photocopy {
  static constexpr OpInfo info{.name = "photocopy",
                               .summary = "Gives dark toner on opaque white paper, as a copier would.",
                               .tolerance = 1e-3,  // a narrow ramp magnifies the blurs' rounding errors
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "mask-radius", .initial = 10, .min = 0, .max = 50, .unit = "pixels", .example = 4,
       .doc = "How far the surroundings reach with which a pixel is compared."},
      {.name = "sharpness", .initial = 0.5, .min = 0, .max = 1, .example = 0.9, .doc = "Higher values keep finer detail."},
      {.name = "black", .initial = 0.2, .min = 0, .max = 1, .example = 0,
       .doc = "With 0 the toner is pure black. With any other value it keeps some of the picture's tone."},
      {.name = "white", .initial = 0.2, .min = 0, .max = 1, .example = 0.7,
       .doc = "Higher values turn more of the paper pure white."}};
  // clang-format on
  static constexpr int inputs = 2;
  /// Lower ratios get toner.
  static constexpr float threshold = 0.75f;

  template <class F>
  static F channel(F detail, F surroundings, F toner_tone, F ramp_width) {
    const F excess = ratio_of(detail, surroundings) - threshold;
    const F paper = mix(detail, 1, where(excess < ramp_width, excess / ramp_width, 1));
    return where(excess < 0, toner_tone * detail * max(1 + excess, 0), paper);
  }

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const Wire& input = node.input();
    require_colour(input);
    if (input.bounds().empty()) return input;
    const std::vector<Reading> blurs =
        blurs_of(node, std::max(1.0, 10 - 10 * params.number("sharpness")), Light::linear);
    const Ramp ramp{.threshold = threshold, .share = params.number("white"), .bins = 1000};
    const Format grey{.colours = 1, .space = input.format().colours == 1 ? input.format().space : nullptr};
    return node.add_point(formula_of<Photocopy>(), {.inputs = blurs,
                                                    .format = grey,
                                                    .constants = constants_of(params.number("black") > 0),
                                                    .computed_constants = add_ramp_width(node, blurs, ramp)});
  }
};

const RegisterOp<Cartoon> cartoon;
const RegisterOp<Photocopy> photocopy;

}  // namespace
}  // namespace kiln::artistic
