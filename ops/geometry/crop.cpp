#include <kiln/engine/op.hpp>

#include <algorithm>

namespace kiln {
namespace {

struct Crop {
  static constexpr OpInfo info{
      .name = "crop",
      .summary = "Gives the image other bounds. Pixels stay where they are, and new ones are zero.",
      .aux = Pad::optional};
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
    if (bounds.x == 0 && bounds.y == 0 && bounds.width == 0 && bounds.height == 0) {
      const Region model = node.optional_aux() ? node.aux().bounds() : picks_slices ? input : node.source_bounds();
      const Region& slices = node.optional_aux() && model.depth > 1 ? model : input;
      bounds = {model.x, model.y, slices.z, model.width, model.height, slices.depth};
    }
    if (picks_slices) {
      bounds.z = params.is_set("z") ? whole("z") : input.z;
      bounds.depth = whole("depth") > 0 ? whole("depth") : input.back() - bounds.z;
    }
    return node.add_copy(node.input(), node.input().format(), bounds);
  }
};

const RegisterOp<Crop> crop;

}  // namespace
}  // namespace kiln
