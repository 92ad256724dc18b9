#pragma once

#include "ops/histogram/bins.hpp"

#include <kiln/engine/area_op.hpp>

namespace kiln::histogram {

/// Counts samples on the CPU, in a job's scratch memory.
class Tally {
public:
  /// The counts of some consecutive bins. All others are 0.
  struct Run {
    std::size_t first_bin;
    std::span<const std::uint32_t> counts;
  };

  /// For the job's first input, and histograms of at most this many bins.
  Tally(Job& job, std::size_t most_bins);

  /// Counts one channel in a part of the input, or all channels if none is given. The next call reuses the memory.
  Run count(const Region& part, std::optional<int> channel, const Bins& bins);

private:
  const ConstFloats& input_;
  Simd simd_;
  std::span<float> slots_, counters_;
};

}  // namespace kiln::histogram
