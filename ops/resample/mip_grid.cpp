#include "ops/resample/mip_grid.hpp"

#include <kiln/engine/error.hpp>

#include <algorithm>
#include <bit>

namespace kiln::resample {
namespace {

std::int64_t halved_side(std::int64_t side, int halvings) { return std::max<std::int64_t>(side >> halvings, 1); }

/// Grows a run of pixels to its footprint. Counted in pixels, its distance from each edge doubles at every level.
void spread(std::int64_t& start, std::int64_t& length, std::int64_t corner, std::int64_t side, int halvings) {
  const std::int64_t before = start - corner, after = halved_side(side, halvings) - before - length;
  start = corner + (before << halvings);
  length = side - ((before + after) << halvings);
}

}  // namespace

int last_level(const Region& bounds, Axes axes) {
  if (!bounds.bounded()) throw Error("the input is unbounded: crop it first");
  if (bounds.empty()) throw Error("the input is empty");
  const std::int64_t longest = std::max({bounds.width, bounds.height, axes == Axes::xyz ? bounds.depth : 1});
  return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(longest))) - 1;
}

Region level_bounds(const Region& bounds, int level, Axes axes) {
  Region smaller = bounds;
  smaller.width = halved_side(bounds.width, level);
  smaller.height = halved_side(bounds.height, level);
  if (axes == Axes::xyz) smaller.depth = halved_side(bounds.depth, level);
  return smaller;
}

Region footprint(const Region& part, const Region& larger, int halvings, Axes axes) {
  Region covered = part;
  spread(covered.x, covered.width, larger.x, larger.width, halvings);
  spread(covered.y, covered.height, larger.y, larger.height, halvings);
  if (axes == Axes::xyz) spread(covered.z, covered.depth, larger.z, larger.depth, halvings);
  return covered;
}

}  // namespace kiln::resample
