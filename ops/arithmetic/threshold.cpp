#include "ops/arithmetic/operands.hpp"

namespace kiln::arithmetic {
namespace {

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
  };

  template <class F>
  static F channel(F in, F level) {
    return where(in >= level, F{1}, 0);
  }

  static Wire mask_of_data(Expansion& node, const Format& format) {
    const Wire mask = combine<Threshold>(node, format);
    Metadata metadata = mask.metadata();
    metadata.full_scale = 1;
    metadata.overshoot = 0;
    metadata.file_type = SampleType::u8;
    return mask.with_metadata(std::move(metadata));
  }

  static Wire expand(Expansion& node) {
    Format format = common_format(node, Light::encoded);
    if (format.is_data()) return mask_of_data(node, format);
    format.colours = 1;
    // What only aux covers is transparent.
    if (node.optional_aux() && !covers(node.input().bounds(), node.aux().bounds())) format.alpha = Alpha::straight;
    return combine<Threshold>(node, format);
  }
};

const RegisterOp<Threshold> threshold;

}  // namespace
}  // namespace kiln::arithmetic
