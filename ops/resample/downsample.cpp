#include "ops/resample/halving.hpp"
#include "ops/resample/picking.hpp"
#include "ops/texture/normals.hpp"

#include <fmt/format.h>

namespace kiln::resample {
namespace {

struct Downsample {
  static constexpr OpInfo info{
      .name = "downsample", .summary = "Halves an image or a volume one or more times, by means or by picking pixels."};
  static constexpr Param params[]{
      {.name = "level",
       .type = ParamType::integer,
       .initial = 1,
       .min = 0,
       .example = 2,
       .doc = "How many times to halve. Each side is rounded down, and stops at one pixel."},
      axes_param,
      level_filter_param,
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
    const auto halvings = static_cast<int>(std::min<std::int64_t>(level, last));
    if (halvings == 0) return input;
    const LevelFilter filter = level_filter_of(node);
    if (filter != LevelFilter::mean) return add_picked_levels(node, input, halvings, axes, filter).back();
    return add_level(node, {input, texture::averaging_format(input)}, halvings, axes);
  }
};

const RegisterOp<Downsample> downsample;

}  // namespace
}  // namespace kiln::resample
