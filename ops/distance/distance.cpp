#include "ops/distance/pass.hpp"
#include "ops/volume/units.hpp"

#include <kiln/engine/interval.hpp>
#include <kiln/engine/op.hpp>

namespace kiln::distance {
namespace {

/// The axes that have more than one voxel, or at least one axis.
///
/// On a device, only the first pass shares the work of a line evenly among its voxels. That matters most for x, where
/// neighbouring work-items have the same line, unless another axis is far longer.
std::vector<std::size_t> axes_in_order(const Region& bounds) {
  constexpr std::int64_t far_longer = 8;
  const auto length_of = [axes = axes_of(bounds)](std::size_t axis) { return axes.at(axis).length; };
  std::vector<std::size_t> order{0, 1, 2};
  const auto longest = std::ranges::max_element(order, {}, length_of);
  if (length_of(*longest) > far_longer * bounds.width) std::rotate(order.begin(), longest, longest + 1);
  std::erase_if(order, [&](std::size_t axis) { return length_of(axis) == 1; });
  if (order.empty()) order.push_back(0);
  return order;
}

struct Distance {
  static constexpr OpInfo info{.name = "distance",
                               .summary = "Gives each voxel its exact Euclidean distance to the nearest zero.",
                               .tolerance = 0,
                               .discontinuous = true};
  static constexpr Param params[]{
      volume::units_param("With physical, distances are in the unit of the input's spacing, such as millimetres.")};

  static Wire expand(Expansion& node) {
    const Region& bounds = node.input().bounds();
    if (bounds.empty()) return node.input();
    if (!bounds.bounded()) throw Error("the input has no edges; crop it first");
    const Metric metric = metric_for(bounds, volume::voxel_steps(node, bounds.depth > 1));

    const Format& stored = node.input().format();
    Reading image{with_alpha_checked(node, node.input()), stored.working(stored.light, Alpha::straight), Edge::clamp};
    const std::vector<std::size_t> order = axes_in_order(bounds);
    for (const std::size_t axis : order) {
      image.wire = node.add_area<Pass>(image, axis, metric, Pass::Place{axis == order.front(), axis == order.back()});
      image.format = image.wire.format();
    }
    return image.wire;
  }
};

const RegisterOp<Distance> registered;

}  // namespace
}  // namespace kiln::distance
