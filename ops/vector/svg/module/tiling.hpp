#pragma once

#include <cstdint>

namespace kiln::svg {

/// How one axis of a picture is cut into tiles for librsvg.
///
/// librsvg gives every translucent group, mask and filter a surface as large as the viewport, whatever part is being
/// painted. So a large picture is painted through a small viewport: the page is shrunk to fit that, and a transform on
/// the root enlarges it again and moves one tile into view. The factor is a power of two, which loses no precision.
class AxisTiling {
public:
  /// The page starts at `offset`, which is not positive, and is `page` long. It covers the `pixels` of the picture. The
  /// viewport is no longer than `wanted`, unless each tile needs so much `margin` around it that this would be
  /// wasteful.
  AxisTiling(std::int64_t pixels, double offset, double page, double margin, double wanted);

  std::int64_t tile() const { return tile_; }
  /// The length of the viewport, and the factor by which the page is larger.
  double viewport() const { return viewport_; }
  double zoom() const { return zoom_; }
  /// The pixel at which the viewport starts, for the tile that starts at this one.
  double viewport_start(std::int64_t tile_start) const;

private:
  double offset_, page_, margin_, zoom_ = 1, viewport_;
  std::int64_t tile_;
};

}  // namespace kiln::svg
