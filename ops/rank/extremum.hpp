#pragma once

#include "ops/rank/neighbourhood.hpp"

#include <kiln/engine/op.hpp>

namespace kiln::rank {

enum class Extreme : std::uint8_t { least, greatest };

/// Plans the least or the greatest value of each channel in a neighbourhood, which for the greatest is reflected.
/// NaN is passed over. A box costs the logarithm of its sides, and any other shape its cross-section.
Wire add_extremum(Expansion& node, Reading input, Extreme extreme, Shape shape, const Triple& size,
                  const Region& bounds);

}  // namespace kiln::rank
