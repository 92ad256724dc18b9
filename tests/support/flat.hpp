#pragma once

#include "tests/support/testing.hpp"

// For ops that look at one pixel at a time: images of a single colour.

namespace kiln::test {

/// Its rows end in the middle of a vector.
inline const Region mid_vector{0, 0, 0, 67, 3, 1};

inline Node flat(const Format& format, const std::vector<float>& pixel, const Graph& graph = {}) {
  return graph.source(flat_image(mid_vector, format, pixel));
}

inline Pattern everywhere(const std::vector<double>& pixel) {
  return [=](auto, auto, auto, int channel) { return pixel.at(channel); };
}

/// How far a node's pixels, in a format, are from one colour. The law holds the other backends to this one.
inline double distance_from(const Node& node, const Format& format, const std::vector<double>& pixel) {
  return difference(cpu().render(node, {.format = format}), everywhere(pixel));
}

inline int channels_of(const Node& node) { return cpu().engine().describe(node).format.channels(); }

}  // namespace kiln::test
