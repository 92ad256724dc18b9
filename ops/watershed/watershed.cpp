#include "ops/label/label_image.hpp"
#include "ops/watershed/flood.hpp"

#include <fmt/format.h>
#include <kiln/engine/formula.hpp>
#include <kiln/engine/same_grid.hpp>

#include <limits>

namespace kiln::watershed {
namespace {

/// One channel of an image: its data, or a picture's luminance.
Reading as_one_channel(const Wire& image, std::string_view name, Alpha alpha) {
  const Format& stored = image.format();
  if (stored.is_data() && stored.colours > 1) {
    throw Error(
        fmt::format("{} has {} channels, and must have one; pick it with `load channel=N`, or with "
                    "`expression formula='in[0]'`",
                    name, stored.colours));
  }
  Format format = stored.working(stored.light, alpha);
  format.colours = 1;
  return {image, format};
}

/// Gives the voxels outside a mask another height.
struct Masked {
  static constexpr int inputs = 2;

  template <class F>
  static F channel(F height, F mask, F outside) {
    return where(mask == 0, outside, height);
  }
};

struct Watershed {
  static constexpr OpInfo info{
      .name = "watershed",
      .summary = "Floods a surface from markers, and gives each voxel the label of the marker that reaches it first.",
      .tolerance = 0,
      .discontinuous = true};
  static constexpr NamedInput inputs[]{
      {.name = "input", .doc = "The surface. Low values are flooded first, and NaN never is."},
      {.name = "aux", .doc = "The markers: labels from 1 up, and 0 elsewhere."},
      {.name = "mask", .optional = true, .doc = "Only voxels where this is not 0 are flooded."}};
  static constexpr Param params[]{
      {.name = "connectivity",
       .type = ParamType::integer,
       .initial = 1,
       .min = 1,
       .max = 3,
       .example = 3,
       .doc = "Water passes between voxels that share a face (1), at least an edge (2), or at least a corner (3)."}};

  static Reading heights_of(Expansion& node) {
    Reading surface = as_one_channel(node.input(), "the input", Alpha::none);
    const std::optional<Wire>& mask = node.optional_input("mask");
    if (!mask) return surface;
    require_matching_voxels(node.input().info(), mask->info(), "mask");
    const Format floats{.colours = 1, .light = Light::data};
    const PointLayout layout{.inputs = {surface, as_one_channel(*mask, "mask", Alpha::premultiplied)},
                             .format = floats,
                             .constants = {std::numeric_limits<float>::quiet_NaN()},
                             .bounds = node.input().bounds()};
    return {node.add_point(formula_of<Masked>(), layout), floats};
  }

  static Wire expand(Expansion& node) {
    const ImageInfo labels = label::labels_for(node.input().info());
    if (labels.bounds.empty()) return node.add_copy(node.input(), labels.format, {}).with_metadata(labels.metadata);
    if (!labels.bounds.bounded()) throw Error("the input has no edges; crop it first");
    require_matching_voxels(node.input().info(), node.aux().info(), "aux");
    if (const int channels = node.aux().format().colours; channels > 1) {
      throw Error(
          fmt::format("the markers on aux have {} channels, and must have one; `label` makes such markers", channels));
    }
    const Reading heights = heights_of(node);
    return node.add_area<Flood>(heights, markers_of(node, node.aux()), labels,
                                static_cast<int>(node.params().integer("connectivity")));
  }
};

const RegisterOp<Watershed> watershed;

}  // namespace
}  // namespace kiln::watershed
