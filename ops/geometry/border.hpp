#pragma once

// Finding where the border of an image ends.

#include <kiln/engine/op.hpp>

namespace kiln {

/// By how much a channel may differ from the border's: in encoded values for colour, and in its own units for data.
struct BorderTolerances {
  /// For a border that is clean, and for one that may have noise.
  float strict = 0, loose = 0;
};

/// The least boxes around the pixels that are no border, for each tolerance. A box is empty if there is no such pixel.
/// Both span all slices.
struct ContentBoxes {
  Region strict, loose;
};

/// Computes the image, which starts at 0, 0 and is not empty, in a pass of its own. Only the boxes leave the device.
///
/// The border is transparent if any corner is, and otherwise has the colour that most corners share. The loose
/// tolerance applies only to an opaque border that takes in three corners; otherwise the two boxes are the same.
ContentBoxes find_content(Expansion& node, const Wire& image, const BorderTolerances& tolerances);

}  // namespace kiln
