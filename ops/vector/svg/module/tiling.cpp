#include "ops/vector/svg/module/tiling.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::svg {
namespace {

/// A length that is a rounding error past a whole number counts as that.
double rounded_up(double length) { return std::max(std::ceil(length - 1e-4), 1.0); }

}  // namespace

AxisTiling::AxisTiling(std::int64_t pixels, double offset, double page, double margin, double wanted)
    : offset_(offset), page_(page), margin_(std::ceil(margin)), viewport_(rounded_up(page)), tile_(pixels) {
  // Halving leaves more than three margins, and so a tile of more than one.
  constexpr double most_margins = 6;
  while (viewport_ > std::max(wanted, most_margins * margin_)) {
    zoom_ *= 2;
    viewport_ = rounded_up(page / zoom_);
    tile_ = static_cast<std::int64_t>(viewport_ - 2 * margin_);
  }
}

double AxisTiling::viewport_start(std::int64_t tile_start) const {
  // The viewport stays on the page, since librsvg's filters see nothing beyond it when there is only one tile.
  const double last = rounded_up(offset_ + page_) - viewport_;
  return std::max(std::min(static_cast<double>(tile_start) - margin_, last), std::floor(offset_));
}

}  // namespace kiln::svg
