#pragma once

#include <vector>

namespace kiln::halftone {

/// A square tile of offsets for an ordered dither, from -1/2 to 1/2 of a step between levels.
struct DitherMask {
  /// A power of two.
  int side = 1;
  /// Row by row.
  std::vector<float> offsets{0};
};

/// Bayer's matrix of 8 by 8.
DitherMask bayer_mask();

/// A mask in which the pixels below any threshold are evenly spread, but in no regular pattern. It is made on first
/// use.
const DitherMask& blue_noise_mask();

}  // namespace kiln::halftone
