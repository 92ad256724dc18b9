#pragma once

#include <kiln/engine/op.hpp>

#include <array>
#include <functional>

namespace kiln::io {

struct ChannelRange {
  float least = 0, greatest = 0;
};
using ChannelRanges = std::array<ChannelRange, 4>;

/// Has the render show `judge` the range of each channel of an image of data, before the node publishes a file.
/// It may throw Error. The ranges are found on whichever device has the image.
void add_range_check(Expansion& node, const Wire& data, std::function<void(const ChannelRanges&)> judge);

}  // namespace kiln::io
