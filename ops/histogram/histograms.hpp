#pragma once

#include "ops/histogram/bins.hpp"
#include "ops/histogram/cell_grid.hpp"

#include <kiln/engine/op.hpp>

#include <span>

namespace kiln::histogram {

/// The number of samples in each bin.
using Counts = std::span<const std::uint64_t>;

/// A histogram for each channel in each cell of an image.
struct Histograms {
  /// One for each channel. Channels that were pooled count as one.
  std::vector<Bins> bins;
  /// The distance in `counts` from one histogram to the next.
  std::size_t stride = 0;
  std::vector<std::uint64_t> counts;

  std::size_t start_of(std::size_t channel, std::size_t cell) const { return (cell * bins.size() + channel) * stride; }
  Counts of(std::size_t channel, std::size_t cell = 0) const {
    return Counts{counts}.subspan(start_of(channel, cell), bins[channel].count);
  }
};

/// What to count, and what to make of the counts.
struct Counting {
  /// It must be bounded. Alpha is not counted, and neither are clear pixels or samples that are not finite.
  Reading samples;
  Binning binning;
  /// Whether all channels go into one histogram.
  bool pooled = false;
  /// With more than one cell, the number of bins may not depend on the range.
  CellGrid grid{};
  /// Makes the summary on the host. The counts are the same on every device, and so then is the summary.
  std::function<std::any(const Histograms& histograms)> conclude;
  /// The size of the summary, if it is more than a few numbers.
  std::size_t summary_bytes = 0;
};

/// Adds the passes that count an image's samples: one, or two if the bins depend on the range.
Summary add_histograms(Expansion& node, Counting counting);

}  // namespace kiln::histogram
