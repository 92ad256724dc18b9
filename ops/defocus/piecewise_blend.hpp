#pragma once

#include <kiln/engine/op.hpp>

#include <cstddef>
#include <cstdint>
#include <span>

namespace kiln::defocus {

/// The value of the mask at which one of two or more levels shows alone. The first is at 0, and the last at 1.
double place_of_level(std::size_t level, std::size_t levels, double gamma);

/// What a value of the mask beyond 0 and 1 gives: the first or last level, or more of the change between the nearest
/// two.
enum class Beyond : std::uint8_t { held, extrapolated };

/// Blends between the two of the levels whose places enclose the mask's value.
/// There must be at least two, and they are read in `format`, which the result has too.
Wire add_piecewise_blend(Expansion& node, const Reading& mask, std::span<const Wire> levels, double gamma,
                         Beyond beyond, const Format& format, const Region& bounds);

}  // namespace kiln::defocus
