#pragma once

#include <kiln/engine/file_format.hpp>

#include <array>

namespace kiln::io {

/// Three mantissas and their exponent: a channel is its mantissa times 2^(exponent - rgbe_bias).
using Rgbe = std::array<std::uint8_t, 4>;
inline constexpr int rgbe_bias = 136;

/// Whether rows this wide may be stored as runs, one channel after another.
constexpr bool allows_runs(std::size_t width) { return width >= 8 && width <= 0x7fff; }

std::unique_ptr<Reader> open_radiance(const LoadRequest& request);

}  // namespace kiln::io
