#pragma once

#include "ops/histogram/histograms.hpp"

namespace kiln::histogram {

/// For each channel in each cell of an image, a rising curve that takes its levels to shares from 0 to 1.
struct CellCurves {
  static constexpr int levels = 256;

  /// One for each channel.
  std::vector<Bins> bins;
  /// The curves of each cell in turn.
  std::vector<float> shares;
};

/// The curves that equalise histograms of `CellCurves::levels` bins. No bin counts for more than `limit` times the
/// mean, and what is cut off is spread over all bins.
CellCurves equalising_curves(const Histograms& histograms, double limit);

/// Maps each pixel by the curves of the cells around it, weighted by their nearness. `curves` holds CellCurves.
///
/// Data becomes shares of its full scale, or of 1. RGB has one curve, for its greatest channel, and the others keep
/// their proportion to that.
Wire apply_curves(Expansion& node, const Reading& image, const CellGrid& grid, const Summary& curves);

}  // namespace kiln::histogram
