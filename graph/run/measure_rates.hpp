#pragma once

#include "graph/run/calibration.hpp"

namespace kiln {

/// The memory that measuring needs, first on the host and then on the device. It holds two images, each larger than
/// most processors' caches.
inline constexpr std::uint64_t measuring_bytes = 128 << 20;

/// Times arithmetic and copies on the host and on the device, and transfers between the two. It writes those rates into
/// `result`.
void measure_rates(Calibration& result, Device& device, Simd simd, int threads);

}  // namespace kiln
