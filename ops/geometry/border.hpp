#pragma once

// Finding where the border of an image ends.

#include <kiln/engine/op.hpp>

namespace kiln {

/// By how much a channel may differ from the border's: in encoded values for colour, and in its own units for data.
/// Each is at least as large as the one before it.
struct BorderTolerances {
  /// For a border that is flat, for one that was flat before it was compressed, and for one that is noisy.
  float flat = 0, compressed = 0, noisy = 0;
};

/// For each tolerance, the least box around the pixels that exceed it. It spans all slices, or is empty.
struct ContentBoxes {
  Region any, faint, strong;
};

/// Computes the image, which starts at 0, 0 and is not empty, in a pass of its own. Only the boxes leave the device.
///
/// The border is transparent if any corner is, and otherwise has the colour that most corners share. It can be noisy
/// only if it is opaque and takes in three corners. Otherwise `strong` is the same as `faint`.
ContentBoxes find_content(Expansion& node, const Wire& image, const BorderTolerances& tolerances);

}  // namespace kiln
