#include "ops/rank/extremum.hpp"
#include "ops/rank/rank_filter.hpp"
#include "ops/rank/rounded_percentile.hpp"

#include <fmt/format.h>
#include <kiln/engine/op.hpp>

namespace kiln::rank {
namespace {

struct MedianBlur {
  static constexpr OpInfo info{.name = "median-blur",
                               .summary = "Gives each pixel the median, or another percentile, of those around it.",
                               .tolerance = 1.01 / 255,  // it rounds to 8 bits after applying a curve
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "neighborhood", .type = ParamType::choice, .initial = "circle", .choices = "square circle diamond",
       .doc = "The shape around each pixel."},
      {.name = "radius", .type = ParamType::integer, .initial = 3, .min = -400, .max = 400, .unit = "pixels",
       .example = 8, .doc = "How far the shape reaches. A negative radius counts the percentiles from the top."},
      {.name = "percentile", .initial = 50, .min = 0, .max = 100, .unit = "%", .example = 20,
       .doc = "Which value of each colour channel to take, counting pixels by their alpha: 0 is the darkest."},
      {.name = "alpha-percentile", .initial = 50, .min = 0, .max = 100, .unit = "%", .example = 90,
       .doc = "Which alpha to take: 0 is the most transparent."},
      {.name = "abyss-policy", .type = ParamType::choice, .initial = "clamp", .choices = "none clamp",
       .doc = "What lies outside the input. With none, the bounds grow by the radius."},
      {.name = "high-precision", .type = ParamType::boolean, .initial = false,
       .doc = "Keeps colours as they are. Otherwise those up to white are rounded to 8 bits. Data is always kept."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    if (node.input().bounds().empty()) return node.input();
    const Wire input = with_alpha_checked(node, node.input());
    const Params& params = node.params();
    const auto radius = static_cast<int>(std::abs(params.integer("radius")));
    const Triple size{2 * radius + 1, 2 * radius + 1, 1};
    const auto shape = params.choice<Shape>("neighborhood");
    const auto edge = params.choice<Edge>("abyss-policy");
    const Region bounds = edge == Edge::none ? input.bounds().grown(radius, radius) : input.bounds();

    const Selection selection = selection_for(params, input.format());
    const Light light = selection.in_bytes ? Light::encoded : input.format().light;
    const Reading reading{input, input.format().working(light, Alpha::straight), edge};
    if (!selection.in_bytes && selection.opaque_weight == 0 && (selection.share == 0 || selection.share == 1)) {
      const Extreme extreme = selection.share == 0 ? Extreme::least : Extreme::greatest;
      return add_extremum(node, reading, {extreme, shape, size}, bounds, reading.format);
    }
    const Neighbourhood window{shape, size};
    const bool ends_at_white = input.format().type == SampleType::u8 || input.format().type == SampleType::u16;
    if (selection.in_bytes && !ends_at_white)
      return node.add_area<RoundedPercentile>(reading, window, selection, bounds);
    return node.add_area<Percentile>(reading, window, selection, bounds);
  }

  static Selection selection_for(const Params& params, const Format& format) {
    const auto share = [&](std::string_view name) {
      return params.integer("radius") < 0 ? 1 - params.number(name) / 100 : params.number(name) / 100;
    };
    const bool holds_bytes = format.type == SampleType::u8 && format.light == Light::encoded;
    const bool in_bytes = !format.is_data() && (holds_bytes || !params.boolean("high-precision"));
    const int opaque_weight = in_bytes ? 255 : 1024;
    return {share("percentile"), share("alpha-percentile"), in_bytes, format.has_alpha() ? opaque_weight : 0};
  }
};

struct Median : RankFilter {
  static constexpr OpInfo info{.name = "median",
                               .summary = "Gives each voxel the middle value around it, which removes specks."};

  static Wire expand(Expansion& node) {
    constexpr int most_voxels = 1 << 21;
    const Neighbourhood window{node.params().choice<Shape>("shape"), size_of(node)};
    const int count = window.count();
    if (count > most_voxels) {
      throw Error(fmt::format("the neighbourhood has {} voxels, and the limit is {}", count, most_voxels));
    }
    // Of two middle values the greater, as in SciPy.
    const double share = count % 2 == 1 ? 0.5 : 0.5 + 0.5 / count;
    return node.add_area<Percentile>(reading_of(node), window, Selection{share, share}, node.input().bounds());
  }
};

const RegisterOp<MedianBlur> median_blur;
const RegisterOp<Median> median;

}  // namespace
}  // namespace kiln::rank
