#include "ops/resample/picking.hpp"

#include "ops/regrid/interpolation.hpp"
#include "ops/resample/mode.hpp"
#include "ops/transform/moved_metadata.hpp"

namespace kiln::resample {
namespace {

/// Each level is picked from the image itself. Picked from the level before, it would drift to one side.
Wire add_nearest_level(Expansion& node, const Wire& image, const Region& bounds) {
  const io::Affine to_source = transform::stretching(bounds, image.bounds());
  const regrid::Grid grid{bounds, transform::moved_metadata(image.info(), to_source, bounds), to_source};
  return regrid::add_interpolation(node, image, grid, Sampler::nearest);
}

}  // namespace

LevelFilter level_filter_of(const Expansion& node) {
  if (node.params().text("filter") != "auto") return node.params().choice<LevelFilter>("filter");
  return node.input().metadata().labels ? LevelFilter::mode : LevelFilter::mean;
}

std::vector<Wire> add_picked_levels(Expansion& node, const Wire& image, int last, Axes axes, LevelFilter filter) {
  std::vector<Wire> levels;
  for (int level = 1; level <= last; ++level) {
    levels.push_back(filter == LevelFilter::nearest
                         ? add_nearest_level(node, image, level_bounds(image.bounds(), level, axes))
                         : add_halving_by_mode(node, levels.empty() ? image : levels.back(), axes));
  }
  return levels;
}

}  // namespace kiln::resample
