#include "ops/geometry/frame.hpp"
#include "ops/resample/drawn_picture.hpp"
#include "ops/transform/moved_metadata.hpp"

#include <kiln/engine/op.hpp>

#include <algorithm>
#include <cmath>

namespace kiln {
namespace {

struct Place {
  static constexpr OpInfo info{.name = "place",
                               .summary = "Lays aux over a corner, a side or the middle of the input, as a watermark.",
                               .aux = Pad::required,
                               .absorbs = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "anchor", .type = ParamType::choice, .initial = "bottom-right", .choices = anchor_choices,
       .example = "top-left", .doc = "Where on the input it goes."},
      {.name = "margin", .initial = 0, .min = -1e9, .max = 1e9, .unit = "pixels", .example = 3,
       .doc = "The gap to the sides that it is anchored to."},
      {.name = "relative-margin", .initial = 0, .min = -1, .max = 1, .example = 0.05,
       .doc = "Adds this fraction of the input's width to the margin."},
      {.name = "relative-width", .min = 0, .max = 1, .example = 0.4,
       .doc = "Resizes it, in proportion, to this fraction of the input's width."},
      {.name = "opacity", .initial = 1, .min = 0, .max = 1, .example = 0.6, .doc = "Multiplies its alpha."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const Wire& input = node.input();
    require_colour(input);
    require_colour(node.aux());
    const Region& canvas = measured(frame_of(input), "the input");
    const Wire seen = cut_to_frame(node, node.aux(), "aux");
    const auto share_of_width = [&](std::string_view name) {
      return params.number(name) * static_cast<double>(canvas.width);
    };

    // The mark becomes a part of the input, wherever in the world it came from.
    Wire mark = seen.with_metadata(transform::without_place(seen.metadata()));
    // Only a drawing gains from being made anew at its final size.
    if (mark.recipe<resample::DrawnPicture>() == nullptr) mark = mark.with_recipe({});
    if (params.has("relative-width")) {
      mark = node.add("resize", {mark}, {{"width", std::max(1.0, std::round(share_of_width("relative-width")))}});
    }
    const std::int64_t margin = std::llround(params.number("margin") + share_of_width("relative-margin"));
    const Region from = mark.bounds(), to = anchored(params, from, canvas, margin);
    mark = node.add("translate", {mark}, {{"x", to.x - from.x}, {"y", to.y - from.y}});

    // Cut to the input, so that the result keeps its bounds and gains no alpha.
    Region kept = input.bounds();
    kept.z = from.z;
    kept.depth = from.depth;
    mark = node.add_copy(mark, mark.format(), intersection(mark.bounds(), kept));
    return node.add("over", {input, node.add("opacity", {mark}, {{"value", params.number("opacity")}})});
  }
};

const RegisterOp<Place> place;

}  // namespace
}  // namespace kiln
