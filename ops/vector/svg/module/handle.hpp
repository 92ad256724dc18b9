#pragma once

#include "ops/text/module/owned.hpp"
#include "ops/vector/path/geometry.hpp"

#include <librsvg/rsvg.h>
#include <kiln/engine/view.hpp>
#include <kiln/support/byte_source.hpp>

namespace kiln::svg {

/// A drawing as librsvg holds it. Only one thread may use it at a time. Every failure throws Error.
class Handle {
public:
  /// `page` is the viewport that the root fills.
  Handle(ByteSource& source, contour::Point page);

  /// The far corner of all that it paints, or the origin.
  contour::Point painted_corner();

  /// The root must have none of its own.
  void set_root_transform(const contour::Affine& transform);

  /// Paints the page, transformed, on transparency. The pixels are Cairo's, and count from their own corner.
  void paint(const Pixels& pixels, const contour::Affine& transform);

private:
  lettering::Owned<RsvgHandle> handle_;
  RsvgRectangle viewport_;
  contour::Affine root_transform_;
};

}  // namespace kiln::svg
