#include "ops/label/components.hpp"

#include <limits>

namespace kiln::label {
namespace {

std::int32_t connectivity_of(const Expansion& node) {
  return static_cast<std::int32_t>(node.params().integer("connectivity"));
}

struct Label {
  static constexpr OpInfo info{
      .name = "label",
      .summary = "Numbers the connected objects of a mask, in the order of their first voxels.",
      .tolerance = 0,
      .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "connectivity", .type = ParamType::integer, .initial = 1, .min = 1, .max = 3, .example = 3,
       .doc = "Voxels touch at their faces (1), also at edges (2), or also at corners (3). In a picture, 1 gives four "
              "neighbours, and 2 and 3 give eight."},
      {.name = "min-size", .type = ParamType::integer, .initial = 0, .min = 0,
       .max = std::numeric_limits<std::int32_t>::max(), .unit = "voxels", .example = 20,
       .doc = "Smaller objects become background, and the others are numbered without gaps."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const auto least_size = static_cast<std::uint32_t>(std::max<std::int64_t>(node.params().integer("min-size"), 1));
    return add_components(node, node.input(), Voxels::not_zero,
                          {connectivity_of(node), Rule::Weight::voxels, least_size}, Painting::labels);
  }
};

struct FillHoles {
  static constexpr OpInfo info{.name = "fill-holes",
                               .summary = "Gives 1 in the objects of a mask and in the holes that they enclose.",
                               .tolerance = 0,
                               .discontinuous = true};
  // clang-format off
  static constexpr Param params[]{
      {.name = "connectivity", .type = ParamType::integer, .initial = 1, .min = 1, .max = 3, .example = 3,
       .doc = "As for label, but of the background. Above 1, a hole leaks through a diagonal gap."}};
  // clang-format on

  /// The outside is every component of the background that has a voxel on the border.
  static Wire expand(Expansion& node) {
    return add_components(node, node.input(), Voxels::zero, {connectivity_of(node), Rule::Weight::voxels_on_border},
                          Painting::all_but_kept);
  }
};

const RegisterOp<Label> label_op;
const RegisterOp<FillHoles> fill_holes;

}  // namespace
}  // namespace kiln::label
