#pragma once

#include "graph/plan/stages.hpp"

namespace kiln {

/// The shape for a stage's tiles, with as many pixels as `size`, that reads the least of its spilled inputs. It is
/// `size` unless the stage reads them at a slant. The box around what a thin band needs is then mostly waste, and may
/// not fit in memory.
Extent shaped_to_read_back_less(const Stages& stages, const Stage& stage, const Extent& size);

}  // namespace kiln
