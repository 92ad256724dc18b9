#pragma once

#include "engine/tiles/tiled_image.hpp"

#include <any>
#include <stdexcept>

// A summary passes through a plan as an image of one pixel, so that it is ordered, cached and dropped like any tile.
// That tile has no samples. Its `memory` is a HeldSummary, which is on the host whichever side reads it.

namespace kiln {

inline constexpr Region summary_bounds{.width = 1, .height = 1};

/// What an Accumulator has made, and how large it said that is.
struct HeldSummary {
  std::any value;
  std::size_t bytes = 0;
};

inline HeldSummary& summary_in(const Tile& tile) { return *static_cast<HeldSummary*>(tile.memory.get()); }

/// What `Job::summary` returns, given the inputs that are the job's summaries.
inline const std::any& summary_among(std::span<const TiledImage> summaries, std::size_t index) {
  if (index >= summaries.size()) throw std::logic_error("it reads a summary that its layout does not list");
  return summary_in(summaries[index].tile(0)).value;
}

}  // namespace kiln
