#pragma once

#include "engine/opencl/device.hpp"
#include "graph/plan/machine.hpp"

#include <kiln/engine/simd.hpp>

namespace kiln {

/// The memory that measuring needs, on the host or on the device. It holds two images, each larger than most
/// processors' caches.
inline constexpr std::uint64_t measuring_bytes = 128 << 20;

/// Times arithmetic and copies on this many threads of its own.
Rates measure_cpu_rates(Simd simd, int threads);

/// Times commands, copies and arithmetic on the device, and transfers to and from it, and writes those figures into
/// `result`. It uses only the calling thread, so work on the CPU does not disturb it.
void measure_device_rates(Device& device, DeviceProfile& result);

}  // namespace kiln
