#include "ops/resample/halving.hpp"

#include <fmt/format.h>

namespace kiln::resample {
namespace {

struct Downsample {
  static constexpr OpInfo info{.name = "downsample",
                               .summary = "Halves an image or a volume one or more times, by area-weighted means."};
  static constexpr Param params[]{
      {.name = "level",
       .type = ParamType::integer,
       .initial = 1,
       .min = 0,
       .example = 2,
       .doc = "How many times to halve. Each side is rounded down, and stops at one pixel."},
      axes_param,
  };

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    const auto axes = node.params().choice<Axes>("axes");
    const std::int64_t level = node.params().integer("level");
    const int last = last_level(input.bounds(), axes);
    // A single pixel passes a plain `downsample` unchanged.
    if (level > last && node.params().is_set("level")) {
      throw Error(fmt::format("level {} is past the last: a {} input has levels 0 to {}", level,
                              to_string(input.bounds()), last));
    }
    const Reading image{input, input.format().working(Light::linear, Alpha::premultiplied)};
    return add_level(node, image, static_cast<int>(std::min<std::int64_t>(level, last)), axes);
  }
};

const RegisterOp<Downsample> downsample;

}  // namespace
}  // namespace kiln::resample
