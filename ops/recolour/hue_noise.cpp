// Noise in the models that have a hue. Chroma and lightness here also stand for the saturation and value of HSV.

#include "ops/colour/components.hpp"

#include <kiln/engine/random.hpp>

#include <limits>

namespace kiln::recolour {
namespace {

struct AddHueNoise {
  /// How a model holds its components.
  template <class F>
  struct Scales {
    F hue_is_first;
    /// Hues are wrapped into the period that ends at `last_hue`.
    F full_turn, last_hue, hue_period;
    /// The greatest chroma, which is also the lightness of white.
    F full;
  };

  /// The greatest change to each component, in its own units.
  template <class F>
  struct Distances {
    F hue, chroma, lightness;
  };

  /// The input's width comes in two halves of 16 bits, because a float cannot hold it.
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Position<F> at, Scales<F> scales, Distances<F> distance, Index<F> holdness,
                       F width_high, F width_low, Random<F> random) {
    // Each change is the least of `holdness` numbers, with a sign from the number after them.
    const auto change = [&](const Int<F>& counter) {
      F least = 1, latest = 1;
      for (const Index<F> i : range(holdness + 1)) {
        const Int<F> step = i;
        least = min(least, latest);
        latest = random.uniform(at, counter + step);
      }
      return where(latest < 0.5f, -least, least);
    };
    // A pixel's numbers are those for its hue, one for the hue of a grey, and those for its chroma and its lightness.
    const Int<F> each = holdness + 1, width = to_int(width_high) * 0x10000 + to_int(width_low);
    const Int<F> for_hue = (each * 3 + 1) * (to_int(at.x) + width * to_int(at.y));
    const Int<F> for_grey = for_hue + each, for_chroma = for_grey + 1, for_lightness = for_chroma + each;

    const auto hue_is_first = scales.hue_is_first > 0;
    const F hue = where(hue_is_first, in.r, in.b), chroma = in.g, lightness = where(hue_is_first, in.b, in.r);

    const F turned = hue + distance.hue * change(for_hue);
    const F wrapped = turned + where(turned <= scales.last_hue - scales.hue_period, scales.hue_period,
                                     where(turned > scales.last_hue, -scales.hue_period, 0));
    const F new_hue =
        where(chroma > 0, where(distance.hue > 0, wrapped, hue), scales.full_turn * random.uniform(at, for_grey));
    const F new_chroma =
        where(distance.chroma > 0, clamp(chroma + distance.chroma * change(for_chroma), 0, scales.full), chroma);
    // Light above white may rise as far again, so that it keeps its mean.
    const F ceiling = scales.full + 2 * max(lightness - scales.full, 0);
    const F new_lightness = where(distance.lightness > 0,
                                  clamp(lightness + distance.lightness * change(for_lightness), 0, ceiling), lightness);
    return {where(hue_is_first, new_hue, new_lightness), new_chroma, where(hue_is_first, new_lightness, new_hue), in.a};
  }
};

Wire add_hue_noise(Expansion& node, colour::Model model, const AddHueNoise::Scales<Constant>& scales,
                   const AddHueNoise::Distances<Constant>& distances) {
  const Wire& input = node.input();
  // GEGL's endless plane is as wide as the greatest integer.
  const std::int64_t width = input.bounds().bounded() ? input.bounds().width : std::numeric_limits<std::int32_t>::max();
  return colour::apply_in(
      node, model, colour::coloured_if(distances.chroma.value > 0, input.format()), formula_of<AddHueNoise>(),
      {.constants = constants_of(scales, distances, node.params().integer("holdness"), width >> 16, width & 0xffff),
       .table = random_table(seed_of(node.params()))});
}

// clang-format off
constexpr Param holdness_param{.name = "holdness", .type = ParamType::integer, .initial = 2, .min = 1, .max = 8, .example = 3,
                               .doc = "Higher values make large changes rarer."};
constexpr Param hue_distance_param{.name = "hue-distance", .initial = 3, .min = 0, .max = 180, .unit = "degrees",
                                   .example = 60, .doc = "The greatest change of hue."};
// clang-format on

struct NoiseHsv {
  static constexpr OpInfo info{.name = "noise-hsv",
                               .summary = "Changes the hue, saturation and value of each pixel at random.",
                               .tolerance = 1e-4,
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      holdness_param,
      hue_distance_param,
      {.name = "saturation-distance", .initial = 0.04, .min = 0, .max = 1, .example = 0.3,
       .doc = "The greatest change of saturation."},
      {.name = "value-distance", .initial = 0.04, .min = 0, .max = 1, .example = 0.2,
       .doc = "The greatest change of value."},
      seed_param};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Params& given = node.params();
    return add_hue_noise(
        node, colour::Model::hsv, {.hue_is_first = true, .full_turn = 1, .last_hue = 1, .hue_period = 1, .full = 1},
        {given.number("hue-distance") / 360, given.number("saturation-distance"), given.number("value-distance")});
  }
};

struct NoiseCieLch {
  static constexpr OpInfo info{.name = "noise-cie-lch",
                               .summary = "Changes the lightness, chroma and hue of each pixel at random, in CIE LCh.",
                               .tolerance = 1e-4,
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      holdness_param,
      {.name = "lightness-distance", .initial = 40, .min = 0, .max = 100, .example = 10,
       .doc = "The greatest change of lightness, on which white is 100."},
      {.name = "chroma-distance", .initial = 40, .min = 0, .max = 100, .example = 0,
       .doc = "The greatest change of chroma. Unless it is 0, no chroma ends above 100."},
      hue_distance_param,
      seed_param};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Params& given = node.params();
    // GEGL wraps these hues half a degree early.
    return add_hue_noise(
        node, colour::Model::lch,
        {.hue_is_first = false, .full_turn = 360, .last_hue = 359, .hue_period = 359.5, .full = 100},
        {given.number("hue-distance"), given.number("chroma-distance"), given.number("lightness-distance")});
  }
};

const RegisterOp<NoiseHsv> noise_hsv;
const RegisterOp<NoiseCieLch> noise_cie_lch;

}  // namespace
}  // namespace kiln::recolour
