#pragma once

#include "engine/compute/cells.hpp"
#include "engine/compute/job_computation.hpp"

#include <memory>

// A reduction runs as two stages. The tiles of the first lie over the image, and each folds its pixels into one buffer
// of Cells. The second has one tile, and turns those cells into the result.

namespace kiln {

/// What both stages know of a Reduction.
struct ReductionShape {
  Fold fold = Fold::range;
  bool has_bins = false, per_slice = false;
  /// The pixels that are folded.
  Region covered;
  /// The bounds of the result, and its channels.
  Region result;
  int channels = 1;

  std::size_t cells_per_slice() const { return static_cast<std::size_t>(result.width * channels); }
  std::size_t cells() const { return cells_per_slice() * static_cast<std::size_t>(result.depth); }

  /// Roughly how many arithmetic operations a pixel costs. Only the range of a whole image is found with vectors.
  double work() const { return channels * (fold == Fold::range && !has_bins ? 4 : 40); }
};

/// The first stage. Its inputs are the values and then the bins, as far as it has them. The output that it is given is
/// the buffer of cells, and the tile at the corner of `covered` must come first.
std::shared_ptr<const Computation> accumulation(const ReductionShape& shape, std::vector<AreaInput> inputs);

/// The second stage. The first tile of its one input is the buffer of cells. If no pixel is covered, it has no input.
std::shared_ptr<const Computation> reduction_result(const ReductionShape& shape);

}  // namespace kiln
