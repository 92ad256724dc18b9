#pragma once

// An encoder for each block format that kiln writes. Each adds a block formula, so its result is an image of u32 data
// with a pixel for each block, and has the same bits on every device.

#include <kiln/engine/op.hpp>

namespace kiln::compress {

inline constexpr int default_quality = 90;

/// What to encode.
struct Encoding {
  /// Its samples are the numbers that the texture stores. They may be anything, even NaN, and are clamped.
  Reading input;
  /// A sample times this is what a GPU is to read: 0 to 1, -1 to 1 if it is signed, or any half float in BC6H.
  float scale = 1;
  /// For BC4, BC5 and BC6H.
  bool is_signed = false;
  /// From 1 to 100. Higher searches longer.
  int quality = default_quality;
};

// A fourth channel of colour is straight alpha, and one of data is a channel like any other. The colour under alpha 0
// is encoded too, except in BC1, because a GPU's filter blends it into its neighbours.

Wire add_bc1(Expansion& node, const Encoding& encoding);
Wire add_bc3(Expansion& node, const Encoding& encoding);
Wire add_bc4(Expansion& node, const Encoding& encoding);
Wire add_bc5(Expansion& node, const Encoding& encoding);
Wire add_bc6h(Expansion& node, const Encoding& encoding);
Wire add_bc7(Expansion& node, const Encoding& encoding);

}  // namespace kiln::compress
