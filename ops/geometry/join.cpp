#include "ops/geometry/collage.hpp"
#include "ops/geometry/frame.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kiln {
namespace {

/// The image with as many slices as `other`. Only a picture can gain slices, by being repeated.
Wire as_deep_as(Expansion& node, const Wire& image, const Wire& other) {
  Region bounds = image.bounds();
  if (bounds.depth > 1 || other.bounds().depth == 1) return image;
  bounds.z = other.bounds().z;
  bounds.depth = other.bounds().depth;
  return node.add_copy(image, image.format(), bounds);
}

struct JoinImages {
  static constexpr OpInfo info{
      .name = "join", .summary = "Puts aux to the right of the input, or below it.", .aux = Pad::required};
  // clang-format off
  static constexpr Param params[]{
      {.name = "direction", .type = ParamType::choice, .initial = "right", .choices = "right down", .example = "down",
       .doc = "Where aux goes."},
      {.name = "gap", .type = ParamType::integer, .initial = 0, .min = 0, .max = 1e9, .unit = "pixels", .example = 3,
       .doc = "The space between the two."},
      {.name = "anchor", .type = ParamType::choice, .initial = "top-left", .choices = anchor_choices,
       .example = "center", .doc = "The side along which images of unequal size line up, or their middle."},
      {.name = "color", .type = ParamType::colour, .initial = "transparent", .example = "white",
       .doc = "The colour of the gap, and of the room beside the smaller image."}};
  // clang-format on

  static Wire expand(Expansion& node) {
    const Params& params = node.params();
    const Wire input = cut_to_frame(node, node.input(), "the input"), aux = cut_to_frame(node, node.aux(), "aux");
    if (input.bounds().empty() || aux.bounds().empty()) {
      return node.add("reset-origin", {aux.bounds().empty() ? input : aux});
    }
    const Wire first = as_deep_as(node, input, aux), second = as_deep_as(node, aux, input);
    const Region &a = first.bounds(), &b = second.bounds();
    if (a.depth != b.depth) {
      throw Error(fmt::format("the input has {} slices and aux has {}; `crop` one of them to match", a.depth, b.depth));
    }

    // Each image gets a cell that spans the canvas, and is anchored in that.
    const bool is_row = params.text("direction") == "right";
    const std::int64_t width = std::max(a.width, b.width), height = std::max(a.height, b.height);
    const auto cell = [&](const Region& image, std::int64_t start) {
      return is_row ? Region{start, 0, a.z, image.width, height, a.depth}
                    : Region{0, start, a.z, width, image.height, a.depth};
    };
    const Region first_cell = cell(a, 0), second_cell = cell(b, (is_row ? a.width : a.height) + params.integer("gap"));
    const auto placed = [&](const Wire& image, const Region& in_cell) {
      Region place = anchored(params, image.bounds(), in_cell);
      place.z = in_cell.z;
      return PlacedImage{image, place};
    };
    return add_collage(node, enclosing(first_cell, second_cell), params.colour("color"), placed(first, first_cell),
                       placed(second, second_cell));
  }
};

const RegisterOp<JoinImages> join_images;

}  // namespace
}  // namespace kiln
