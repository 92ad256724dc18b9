#pragma once

#include "bench/bench.hpp"
#include "ops/vector/raster/drawing.hpp"

namespace kiln::bench {

/// Times Cairo as it paints a drawing, whose paints are premultiplied sRGB, on a cleared 8-bit surface.
/// Does nothing in a build without Cairo, or for a drawing with groups.
void time_cairo(const Bench& bench, const std::string& work, const contour::Drawing& drawing, const Region& bounds);

}  // namespace kiln::bench
