#include "ops/geometry/blank_crop.hpp"
#include "ops/transform/moved_metadata.hpp"

#include <fmt/format.h>
#include <kiln/engine/op.hpp>

#include <algorithm>

namespace kiln {
namespace {

/// Whether these bounds hold no part of an image, nor of its display window.
bool lies_outside(Region bounds, const ImageInfo& image) {
  if (bounds.empty() || image.bounds.empty()) return false;
  // A picture is repeated along z.
  if (image.bounds.depth == 1) bounds.z = image.bounds.z;
  return intersection(bounds, image.bounds).empty() &&
         intersection(bounds, image.metadata.display_window.value_or(Region{})).empty();
}

struct Crop {
  static constexpr OpInfo info{
      .name = "crop",
      .summary = "Gives the image other bounds. Pixels stay where they are, and new ones are zero.",
      .aux = Pad::optional,
      .absorbs = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "x", .initial = 0, .unit = "pixels", .example = 4, .doc = "The left side."},
      {.name = "y", .initial = 0, .unit = "pixels", .example = -3, .doc = "The top."},
      {.name = "width", .initial = 0, .min = 0, .unit = "pixels", .example = 21,
       .doc = "With x, y, width and height all 0, the bounds are those of aux, or else of the chain's source."},
      {.name = "height", .initial = 0, .min = 0, .unit = "pixels", .example = 12, .doc = "The number of rows."},
      {.name = "z", .initial = 0, .unit = "pixels", .example = 1, .doc = "The first slice."},
      {.name = "depth", .initial = 0, .min = 0, .unit = "pixels", .example = 3,
       .doc = "The number of slices; 0 keeps all from z on. A picture is repeated to fill them."},
      {.name = "reset-origin", .type = ParamType::boolean, .initial = false, .doc = "Has no effect, as in GEGL."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const auto whole = [&](std::string_view name) {
      return static_cast<std::int64_t>(std::clamp(params.number(name), -0x1p40, 0x1p40));
    };
    const Region& input = node.input().bounds();
    const bool picks_slices = params.is_set("z") || whole("depth") > 0;

    Region bounds{whole("x"), whole("y"), input.z, whole("width"), whole("height"), input.depth};
    const bool has_rectangle = bounds.x != 0 || bounds.y != 0 || bounds.width != 0 || bounds.height != 0;
    if (!has_rectangle) {
      const Region model = node.optional_aux() ? node.aux().bounds() : picks_slices ? input : node.source_bounds();
      const Region& slices = node.optional_aux() && model.depth > 1 ? model : input;
      bounds = {model.x, model.y, slices.z, model.width, model.height, slices.depth};
    }
    if (picks_slices) {
      bounds.z = params.is_set("z") ? whole("z") : input.z;
      bounds.depth = whole("depth") > 0 ? whole("depth") : input.back() - bounds.z;
    }

    const Wire& image = node.input();
    Metadata metadata = transform::moved_metadata(image.info(), io::scaling({1, 1, 1}), bounds);
    // The user has chosen the frame, unless only slices were picked.
    if (has_rectangle || node.optional_aux() || !picks_slices) metadata.display_window.reset();
    const Wire result = node.add_copy(image.with_metadata(std::move(metadata)), image.format(), bounds);
    if (!lies_outside(bounds, image.info())) return passing_on_blank_crop(image, result);
    return result.with_recipe(
        BlankCrop{fmt::format("the result would be blank, because the crop ({}) lies wholly outside the image ({})",
                              to_string(bounds), to_string(input))});
  }
};

const RegisterOp<Crop> crop;

}  // namespace
}  // namespace kiln
