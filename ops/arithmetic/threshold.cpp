#include "ops/arithmetic/operands.hpp"
#include "ops/histogram/found_values.hpp"
#include "ops/histogram/thresholds.hpp"
#include "ops/label/label_image.hpp"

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

/// The mask of what lies above the level that `method` finds.
Wire mask_by_method(Expansion& node, const Format& format) {
  if (node.params().is_set("value") || node.optional_aux()) {
    throw Error("method finds the level by itself, so it takes neither value nor aux");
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
  };

  template <class F>
  static F channel(F in, F level) {
    return where(in >= level, F{1}, 0);
  }

  static Wire add_mask(Expansion& node, const Format& format) {
    return node.params().has("method") ? mask_by_method(node, format) : combine<Threshold>(node, format);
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
