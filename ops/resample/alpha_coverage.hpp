#pragma once

#include "ops/resample/mip_grid.hpp"

#include <kiln/engine/op.hpp>

#include <vector>

namespace kiln::resample {

/// Scales the alpha of levels 1, 2... of `image`, so that in each the share of pixels whose alpha reaches `cutoff` is
/// as near as can be to that of the image. Each layer of an array keeps its own share.
void keep_coverage(Expansion& node, const Wire& image, std::vector<Wire>& levels, Axes axes, float cutoff);

}  // namespace kiln::resample
