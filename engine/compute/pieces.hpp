#pragma once

#include "engine/compute/computation.hpp"

#include <kiln/engine/devices.hpp>

namespace kiln {

/// Cuts a tile into pieces for one thread each, so that the inputs of a piece fit in a core's cache where they can.
/// An op that computes blocks gets one block in each piece.
Grid cpu_pieces(const Computation& computation, const Region& tile);

/// Cuts a tile into pieces whose kernels end long before a display's watchdog would end them, and soon
/// enough for a cancelled render to stop between them.
Grid device_pieces(const Computation& computation, const Region& tile, const DeviceInfo& device);

}  // namespace kiln
