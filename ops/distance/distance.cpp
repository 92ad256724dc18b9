#include "ops/distance/pass.hpp"
#include "ops/volume/units.hpp"

#include <kiln/engine/op.hpp>

namespace kiln::distance {
namespace {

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
    const Reading mask{with_alpha_checked(node, node.input()), stored.working(stored.light, Alpha::straight)};
    return add_distances(node, mask, metric);
  }
};

const RegisterOp<Distance> registered;

}  // namespace
}  // namespace kiln::distance
