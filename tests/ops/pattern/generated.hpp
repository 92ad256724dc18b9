#pragma once

#include "tests/support/testing.hpp"

#include <algorithm>
#include <cmath>

namespace kiln::test {

/// One row of a node's pixels, or one pixel, in the node's own channels and light.
inline std::vector<float> row_of(const Node& node, std::int64_t x, std::int64_t y, std::int64_t width = 1) {
  const RenderOptions options{.region = {x, y, 0, width, 1, 1}, .format = cpu().engine().describe(node).format};
  return values(cpu().render(node, options));
}

/// The largest difference between two lists of samples. It is infinite if their lengths differ, or if one has a NaN.
inline double largest_gap(const std::vector<float>& found, const std::vector<double>& expected) {
  double gap = found.size() == expected.size() ? 0 : HUGE_VAL;
  for (std::size_t i = 0; i < std::min(found.size(), expected.size()); ++i)
    gap = std::isnan(found[i]) ? HUGE_VAL : std::max(gap, std::abs(found[i] - expected[i]));
  return gap;
}

inline Node generated(std::string_view op, const std::vector<Argument>& arguments = {}) {
  return Graph{}.add(op, arguments);
}

}  // namespace kiln::test
