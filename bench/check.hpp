#pragma once

#include "bench/bench.hpp"

namespace kiln::bench {

/// Throws unless `result`, which `engine` can render, is that level of the work's result for this input.
/// It looks at the first corner, the middle, and the last corner, where edges and odd tiles meet.
void check_result(const Work& work, const std::optional<Image>& input, std::size_t level, Engine& engine,
                  const Node& result);

/// A pixel of floats, or the nearest one to it.
const float* clamped_pixel(const ConstPixels& floats, std::int64_t x, std::int64_t y, std::int64_t z);

}  // namespace kiln::bench
