#pragma once

#include "graph/plan/stages.hpp"

namespace kiln {

/// How many tiles of a size cover a region.
double tile_count(const Region& region, const Extent& size);

/// The size for a stage's tiles at which they do not gather its inputs more than `most_gathers` times over. It is
/// `size` unless a tile needs far more than its own share of an input, as for a warp that may read anywhere. The tiles
/// then grow along the axes where that saves the most.
Extent grown_to_gather_less(const Stage& stage, Extent size, double most_gathers);

}  // namespace kiln
