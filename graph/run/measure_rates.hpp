#pragma once

#include "graph/run/calibration.hpp"

namespace kiln {

/// What measuring takes of the host's memory, and then of the device's: two images, each larger than most caches.
inline constexpr std::uint64_t measuring_bytes = 128 << 20;

/// Times arithmetic and copies on the host and on the device, and transfers between them, and fills in those figures.
void measure_rates(Calibration& result, Device& device, Simd simd, int threads);

}  // namespace kiln
