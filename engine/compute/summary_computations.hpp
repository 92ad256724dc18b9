#pragma once

#include "engine/compute/job_computation.hpp"

#include <kiln/engine/reduction_op.hpp>

#include <memory>

// A ReductionOp runs as the same two stages as a Reduction. The tiles of the first lie over the image, and each shows
// its pixels to one Accumulator. The second has one tile, and finishes that accumulator on the host.

namespace kiln {

/// A ReductionOp, with what both stages know of its layout.
struct SummaryShape {
  std::shared_ptr<const ReductionOp> op;
  JobLayout jobs;
  /// These two are as in ReductionLayout.
  bool in_order = false;
  std::size_t state_bytes = 0;
};

/// The first stage. The output that it is given is the object that it has made, which is the Accumulator.
std::shared_ptr<const Computation> summary_accumulation(const SummaryShape& shape, std::vector<AreaInput> inputs);

/// The second stage, which runs only on the CPU. The first tile of its one input is the Accumulator. If no pixel is
/// covered, it has no input.
std::shared_ptr<const Computation> summary_result(const SummaryShape& shape);

}  // namespace kiln
