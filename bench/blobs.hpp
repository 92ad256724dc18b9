#pragma once

// A generated scan of soft, round blobs, some of which touch, with a little noise. peers/blobs.py makes the same one.

#include <kiln/graph/image.hpp>

namespace kiln::bench {

/// The size at which the measuring ops are timed. It holds 4096 blobs.
inline constexpr Region blobs_bounds{0, 0, 0, 512, 512, 256};

/// The samples above this are in the mask.
inline constexpr float blobs_threshold = 0.25f;

/// One channel of floats. A blob has a radius of 8 to 15 voxels and a peak of 0.5 to 1, and blobs add up where they
/// overlap. The noise is from 0 to 1/32.
Image blobs(const Region& bounds = blobs_bounds);

/// One channel of bytes: 1 where `blobs()` is above `blobs_threshold`, and 0 elsewhere.
Image blobs_mask(const Region& bounds = blobs_bounds);

}  // namespace kiln::bench
