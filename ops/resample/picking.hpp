#pragma once

// The filters of `downsample` and `mipmap` that pick pixels rather than average them, and so suit labels.

#include "ops/resample/mip_grid.hpp"

#include <kiln/engine/op.hpp>

#include <vector>

namespace kiln::resample {

enum class LevelFilter : std::uint8_t { mean, nearest, mode };

inline constexpr Param level_filter_param{
    .name = "filter",
    .type = ParamType::choice,
    .initial = "auto",
    .choices = "mean nearest mode auto",
    .example = "mode",
    .doc =
        "Whether a pixel is the mean, the middle one or the commonest of those that it covers. auto is mode for "
        "labels, and otherwise mean."};

/// The filter that a node with that parameter uses on its input.
LevelFilter level_filter_of(const Expansion& node);

/// Adds levels 1 to `last` of an image by the filter `nearest` or `mode`. Those that nothing reads do not run.
std::vector<Wire> add_picked_levels(Expansion& node, const Wire& image, int last, Axes axes, LevelFilter filter);

}  // namespace kiln::resample
