#pragma once

#include "formats/palette/histogram.hpp"

#include <vector>

namespace kiln::io {

/// A palette of at most `colours` for the bins, which hold no fully transparent pixel. If the picture has such pixels,
/// one of the colours is for them.
///
/// The bins are split into groups where they vary most, and the groups' means are then refined by k-means.
Palette palette_for(std::vector<ColourBin> bins, int colours, bool with_transparent);

}  // namespace kiln::io
