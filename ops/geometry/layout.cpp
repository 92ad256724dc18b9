// The ops that move an image by the size of another.

#include "ops/geometry/frame.hpp"
#include "ops/transform/moved_metadata.hpp"

#include <kiln/engine/op.hpp>
#include <kiln/engine/sampler.hpp>

#include <cmath>

namespace kiln {
namespace {

struct Pack {
  static constexpr OpInfo info{.name = "pack",
                               .summary = "Moves the input to the origin, and puts aux beside or below it.",
                               .aux = Pad::optional};
  // clang-format off
  static constexpr Param params[]{
      {.name = "gap", .initial = 0, .unit = "pixels", .example = 3, .doc = "The space between the two."},
      {.name = "align", .initial = 0, .example = 0.5,
       .doc = "Across the direction of packing, 0 lines up their starts, 0.5 their middles and 1 their ends."},
      {.name = "orientation", .type = ParamType::choice, .initial = "horizontal", .choices = "horizontal vertical",
       .doc = "Whether aux goes to the right or below."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const Region& first = measured(node.input().bounds(), "the input");
    if (!node.optional_aux()) return node.add("reset-origin", {node.input()});
    const Region& second = measured(node.aux().bounds(), "aux");
    require_colour(node.input());
    require_colour(node.aux());

    const auto after = [&](std::int64_t length) { return static_cast<double>(length) + params.number("gap"); };
    const auto aligned = [&](std::int64_t room) {
      return std::round(params.number("align") * static_cast<double>(room));
    };
    const bool is_row = params.text("orientation") == "horizontal";
    const double x = is_row ? after(first.width) : aligned(first.width - second.width);
    const double y = is_row ? aligned(first.height - second.height) : after(first.height);
    // Aux becomes a part of the input, wherever in the world it came from.
    const Wire moved =
        node.add("translate", {node.aux().with_metadata(transform::without_place(node.aux().metadata()))},
                 {{"x", x - static_cast<double>(second.x)}, {"y", y - static_cast<double>(second.y)}});
    return node.add("over", {node.add("reset-origin", {node.input()}), moved});
  }
};

struct BorderAlign {
  static constexpr OpInfo info{
      .name = "border-align",
      .summary =
          "Moves the input to a place within aux. In a graph's text, aux defaults to the image that it is laid over.",
      .aux = Pad::optional};
  // clang-format off
  static constexpr Param params[]{
      {.name = "x", .initial = 0.5, .example = 1, .doc = "0 is at the left side, and 1 at the right."},
      {.name = "y", .initial = 0.5, .example = 0.2, .doc = "0 is at the top, and 1 at the bottom."},
      {.name = "horizontal-margin", .initial = 0, .unit = "pixels", .example = 3, .doc = "The gap to the left and right sides."},
      {.name = "vertical-margin", .initial = 0, .unit = "pixels", .example = 2, .doc = "The gap to the top and the bottom."},
      {.name = "snap-integer", .type = ParamType::boolean, .initial = true,
       .doc = "Moves by whole pixels, which keeps the image sharp."},
      {.name = "sampler", .type = ParamType::choice, .initial = "linear", .choices = sampler_choices,
       .doc = "How to read between pixels."},
      {.name = "origin-x", .initial = 0, .example = 5, .doc = "Has no effect, as in GEGL."},
      {.name = "origin-y", .initial = 0, .example = 5, .doc = "Has no effect, as in GEGL."},
      {.name = "near-z", .initial = 0, .min = 0, .max = 1, .example = 0.5, .doc = "Has no effect, as in GEGL."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    if (!node.optional_aux())
      node.warn()("it has no image to align with, so it aligns with the origin; connect one to aux");
    const Region& image = measured(node.input().bounds(), "the input");
    const Region frame = node.optional_aux() ? measured(node.aux().bounds(), "aux") : Region{};
    const auto shift = [&](const char* place, const char* margin, std::int64_t to_corner, std::int64_t room) {
      const double gap = params.number(margin);
      const double exact =
          static_cast<double>(to_corner) + gap + params.number(place) * (static_cast<double>(room) - 2 * gap);
      return params.boolean("snap-integer") ? std::round(exact) : exact;
    };
    return node.add("translate", {node.input()},
                    {{"x", shift("x", "horizontal-margin", frame.x - image.x, frame.width - image.width)},
                     {"y", shift("y", "vertical-margin", frame.y - image.y, frame.height - image.height)},
                     {"sampler", params.text("sampler")}});
  }
};

const RegisterOp<Pack> pack;
const RegisterOp<BorderAlign> border_align;

}  // namespace
}  // namespace kiln
