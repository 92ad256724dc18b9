#pragma once

#include <kiln/engine/op.hpp>

// These add reductions of a bounded image. Each result is a column of two pixels: the least finite values, and then the
// greatest. Without any such value, the least is above the greatest.

namespace kiln::volume {

/// One range for all channels but alpha, in one channel.
Wire add_range(Expansion& node, const Reading& image);

/// Four channels, of which each colour has its own range, or the range of all colours if `pooled`. Alpha, and channels
/// that the image lacks, run from 0 to 1.
Wire add_channel_ranges(Expansion& node, const Reading& image, bool pooled);

}  // namespace kiln::volume
