#include "ops/geometry/blank_crop.hpp"
#include "ops/geometry/collage.hpp"
#include "ops/geometry/frame.hpp"

#include <fmt/format.h>

namespace kiln {
namespace {

/// The width or the height of the result, and the margin before the image. That is empty if the anchor decides it.
struct PaddedSide {
  std::int64_t length;
  std::optional<std::int64_t> margin;
};

/// `size`, `before` and `after` name the parameters of one axis, along which the input has this length.
PaddedSide padded_side(const Params& params, std::string_view size, std::string_view before, std::string_view after,
                       std::int64_t length) {
  if (params.has(size)) {
    for (const std::string_view margin : {before, after, std::string_view{"all"}}) {
      if (params.is_set(margin)) throw Error(fmt::format("give it '{}' or '{}', but not both", size, margin));
    }
    return {params.integer(size), std::nullopt};
  }
  const auto margin = [&](std::string_view name) { return params.integer(params.has(name) ? name : "all"); };
  return {margin(before) + length + margin(after), margin(before)};
}

constexpr Param margin_param(std::string_view name, int example, std::string_view doc) {
  return {.name = name,
          .type = ParamType::integer,
          .min = -1e9,
          .max = 1e9,
          .unit = "pixels",
          .example = example,
          .doc = doc};
}

struct PadImage {
  static constexpr OpInfo info{
      .name = "pad", .summary = "Adds margins, or puts the image on a canvas of a given size.", .absorbs = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "all", .type = ParamType::integer, .initial = 0, .min = -1e9, .max = 1e9, .unit = "pixels", .example = 4,
       .doc = "The margin on each side that has none of its own. A negative margin cuts pixels off."},
      margin_param("left", 3, "The margin on the left."),
      margin_param("top", 2, "The margin at the top."),
      margin_param("right", 5, "The margin on the right."),
      margin_param("bottom", 1, "The margin at the bottom."),
      {.name = "width", .type = ParamType::integer, .min = 1, .max = 1e9, .unit = "pixels", .example = 48,
       .doc = "The width of the canvas, in place of margins. What does not fit is cut off."},
      {.name = "height", .type = ParamType::integer, .min = 1, .max = 1e9, .unit = "pixels", .example = 16,
       .doc = "The height of the canvas, in place of margins."},
      {.name = "anchor", .type = ParamType::choice, .initial = "center", .choices = anchor_choices,
       .example = "top-left", .doc = "Where the image goes on a canvas whose width or height is given."},
      {.name = "color", .type = ParamType::colour, .initial = "transparent", .example = "white",
       .doc = "The colour of the new pixels."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    Wire image = cut_to_frame(node, node.input(), "the input").with_recipe({});
    const Region& from = image.bounds();
    const PaddedSide across = padded_side(params, "width", "left", "right", from.width);
    const PaddedSide down = padded_side(params, "height", "top", "bottom", from.height);
    const Region canvas{0, 0, from.z, across.length, down.length, from.depth};
    if (canvas.empty()) {
      if (from.empty()) return image;
      throw Error(fmt::format("the negative margins leave nothing of the input, which is {}", to_string(from)));
    }

    Region place = anchored(params, from, canvas);
    place.x = across.margin.value_or(place.x);
    place.y = down.margin.value_or(place.y);
    return passing_on_blank_crop(node.input(), add_collage(node, canvas, params.colour("color"), {image, place}));
  }
};

const RegisterOp<PadImage> pad_image;

}  // namespace
}  // namespace kiln
