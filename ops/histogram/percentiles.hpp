#pragma once

#include "ops/histogram/histograms.hpp"

namespace kiln::histogram {

/// As `numpy.percentile` of the values that the bins stand for, so it may lie between two of them. It is NaN if there
/// are no samples.
double percentile(Counts counts, const Bins& bins, double percent);

}  // namespace kiln::histogram
