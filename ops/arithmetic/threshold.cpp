#include "ops/arithmetic/operands.hpp"
#include "ops/histogram/found_values.hpp"
#include "ops/histogram/thresholds.hpp"
#include "ops/label/label_image.hpp"

#include <limits>

namespace kiln::arithmetic {
namespace {

struct AboveLevel {
  template <class F>
  static F channel(F in, F level) {
    return where(in > level, F{1}, 0);
  }
};

/// For data with several channels, each of which has its own level.
struct AboveLevels {
  template <class F>
  static Rgba<F> pixel(Rgba<F> in, Rgba<F> levels) {
    const auto above = [](F sample, F level) { return AboveLevel::channel(sample, level); };
    return {above(in.r, levels.r), above(in.g, levels.g), above(in.b, levels.b), above(in.a, levels.a)};
  }
};

struct BetweenLevels {
  template <class F>
  static F channel(F in, F low, F high) {
    return where(in >= low && in <= high, F{1}, 0);
  }
};

/// The levels count from black at 0, through aux at 0.5, to white at 1.
struct BetweenLevelsOfAux {
  static constexpr int inputs = 2;

  template <class F>
  static F channel(F in, F aux, F low, F high) {
    const auto level = [&](const F& share) { return aux + (2 * share - 1) * where(share > 0.5f, 1 - aux, aux); };
    return BetweenLevels::channel(in, level(low), where(high > std::numeric_limits<float>::max(), high, level(high)));
  }
};

/// The mask of what lies from `value` to `high`.
Wire mask_of_range(Expansion& node, const Format& format) {
  const double low = node.params().number("value"), given = node.params().number("high");
  // White may come out a rounding error above 1, and light above white must not turn black.
  const double high = given == 1 && !format.is_data() ? std::numeric_limits<double>::infinity() : given;
  PointLayout layout{{{node.input(), format}}, format, constants_of(low, high)};
  if (!node.optional_aux()) return node.add_point(formula_of<BetweenLevels>(), layout);
  if (format.is_data()) throw Error("high works with aux only on pictures; for data, subtract aux first");
  layout.inputs.push_back({node.aux(), format.working(format.light, Alpha::none)});
  return node.add_point(formula_of<BetweenLevelsOfAux>(), layout);
}

/// The mask of what lies above the level that `method` finds.
Wire mask_by_method(Expansion& node, const Format& format) {
  if (node.params().is_set("value") || node.params().has("high") || node.optional_aux()) {
    throw Error("method finds the level by itself, so it takes neither value nor aux nor high");
  }
  if (!node.input().bounds().bounded()) throw Error("the input has no edges; crop it, or give a value and no method");
  const Reading input{node.input(), format};
  const Summary levels = histogram::add_thresholds(node, input, node.params().choice<histogram::Method>("method"));
  const bool is_single = format.colours == 1;
  return node.add_point(is_single ? formula_of<AboveLevel>() : formula_of<AboveLevels>(),
                        {.inputs = {input},
                         .format = format,
                         .computed_constants = histogram::add_found_values(node, levels, is_single ? 1 : 4)});
}

struct Threshold {
  static constexpr OpInfo info{.name = "threshold",
                               .summary = "Gives 1 where the input reaches a level, or the image on aux, and else 0.",
                               .aux = Pad::optional,
                               .discontinuous = true};
  static constexpr Param params[]{
      {.name = "value",
       .initial = 0.5,
       .example = 0.3,
       .doc = "The level when there is no aux: of encoded luminance for colour, and in its own units for data."},
      {.name = "method",
       .type = ParamType::choice,
       .choices = histogram::method_choices,
       .example = "otsu",
       .doc = "Finds the level in the histogram of the whole input, and reports it. Only what lies above it gives 1."},
      {.name = "high",
       .example = 0.8,
       .doc = "Above this the result is 0 again; for colour, 1 sets no limit. Given aux too, value and high count from "
              "black at 0, through aux at 0.5, to white at 1."},
  };

  template <class F>
  static F channel(F in, F level) {
    return where(in >= level, F{1}, 0);
  }

  static Wire add_mask(Expansion& node, const Format& format) {
    if (node.params().has("method")) return mask_by_method(node, format);
    return node.params().has("high") ? mask_of_range(node, format) : combine<Threshold>(node, format);
  }

  static Wire mask_of_data(Expansion& node, const Format& format) {
    const Wire mask = add_mask(node, format);
    return mask.with_metadata(label::mask_metadata(mask.metadata()));
  }

  static Wire expand(Expansion& node) {
    Format format = common_format(node, Light::encoded);
    if (format.is_data()) return mask_of_data(node, format);
    format.colours = 1;
    // What only aux covers is transparent.
    if (node.optional_aux() && !covers(node.input().bounds(), node.aux().bounds())) format.alpha = Alpha::straight;
    return add_mask(node, format);
  }
};

const RegisterOp<Threshold> threshold;

}  // namespace
}  // namespace kiln::arithmetic
