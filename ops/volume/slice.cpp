#include "ops/volume/plane.hpp"

#include <fmt/format.h>

namespace kiln::volume {
namespace {

struct Slice {
  static constexpr OpInfo info{.name = "slice", .summary = "Takes one plane of a volume as a picture."};
  static constexpr Param params[]{
      {.name = "axis",
       .type = ParamType::choice,
       .initial = "z",
       .choices = axis_choices,
       .example = "y",
       .doc = "The axis to cut across. The other two become x and y, in their order."},
      {.name = "index",
       .type = ParamType::integer,
       .min = -Region::limit,
       .max = Region::limit,
       .unit = "voxels",
       .example = 0,
       .doc = "The plane's coordinate along the axis; by default the middle one."},
  };

  static Wire expand(Expansion& node) {
    const Wire& input = node.input();
    if (input.bounds().empty()) return input;
    const auto axis = node.params().choice<Axis>("axis");
    const Interval slices = interval_of(input.bounds(), axis);
    const auto index = node.params().has("index") ? node.params().integer("index") : slices.start + slices.length / 2;
    if (index < slices.start || index >= slices.end()) {
      throw Error(fmt::format("index {} is outside the input, whose {} runs from {} to {}", index,
                              node.params().text("axis"), slices.start, slices.end() - 1));
    }
    return as_picture(node, node.add_copy(input, input.format(), with_interval(input.bounds(), axis, {index, 1})),
                      axis);
  }
};

const RegisterOp<Slice> slice;

}  // namespace
}  // namespace kiln::volume
