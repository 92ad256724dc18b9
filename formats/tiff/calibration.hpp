#pragma once

#include "formats/tiff/imagej.hpp"

namespace kiln::io {

/// ImageJ's way from a stored integer to the value that it measures.
struct ValueCalibration {
  /// A straight line: a value is its sample times `scale` plus `offset`.
  double scale = 1, offset = 0;
  /// Any other function: the value for each bit pattern of a sample. Empty for a straight line.
  std::vector<float> table{};
};

/// There is none unless the entries name a function and the samples are integers of 8 or 16 bits, as in ImageJ.
/// `inverted` says that the file shows 0 as white. Throws Error on a function that is unknown or lacks coefficients.
std::optional<ValueCalibration> imagej_calibration(const ImageJEntries& entries, SampleType type, bool inverted);

}  // namespace kiln::io
