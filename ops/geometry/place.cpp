#include "ops/resample/drawn_picture.hpp"
#include "ops/transform/moved_metadata.hpp"

#include <kiln/engine/op.hpp>

#include <algorithm>
#include <cmath>

namespace kiln {
namespace {

/// Where something of this length starts when it lies at the start (0), in the middle (1) or at the end (2) of a side.
std::int64_t anchored(int anchor, std::int64_t length, std::int64_t side, std::int64_t margin) {
  if (anchor == 1) return (side - length) / 2;
  return anchor == 0 ? margin : side - length - margin;
}

/// The part of an image that is meant to be seen.
const Region& frame_of(const Wire& image) {
  const auto& window = image.metadata().display_window;
  return window ? *window : image.bounds();
}

struct Place {
  static constexpr OpInfo info{.name = "place",
                               .summary = "Lays aux over a corner, a side or the middle of the input, as a watermark.",
                               .aux = Pad::required,
                               .absorbs = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "anchor", .type = ParamType::choice, .initial = "bottom-right",
       .choices = "top-left top top-right left center right bottom-left bottom bottom-right", .example = "top-left",
       .doc = "Where on the input it goes."},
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
    const Region& canvas = frame_of(input);
    if (!canvas.bounded()) throw Error("the input is unbounded: crop it first");
    if (!node.aux().bounds().bounded()) throw Error("aux is unbounded: crop it first");
    const auto share_of_width = [&](std::string_view name) {
      return params.number(name) * static_cast<double>(canvas.width);
    };

    // The mark becomes a part of the input, wherever in the world it came from.
    Wire mark = node.aux().with_metadata(transform::without_place(node.aux().metadata()));
    if (node.aux().metadata().display_window) mark = node.add_copy(mark, mark.format(), frame_of(node.aux()));
    // Only a drawing gains from being made anew at its final size.
    if (mark.recipe<resample::DrawnPicture>() == nullptr) mark = mark.with_recipe({});
    if (params.has("relative-width")) {
      mark = node.add("resize", {mark}, {{"width", std::max(1.0, std::round(share_of_width("relative-width")))}});
    }
    const int anchor = params.choice<int>("anchor");
    const std::int64_t margin = std::llround(params.number("margin") + share_of_width("relative-margin"));
    const Region from = mark.bounds();
    mark = node.add("translate", {mark},
                    {{"x", canvas.x + anchored(anchor % 3, from.width, canvas.width, margin) - from.x},
                     {"y", canvas.y + anchored(anchor / 3, from.height, canvas.height, margin) - from.y}});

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
