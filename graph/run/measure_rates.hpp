#pragma once

#include "graph/run/calibration.hpp"

namespace kiln {

/// Times arithmetic and copies on the host and on the device, and transfers between them, and fills in those figures.
void measure_rates(Calibration& result, ClDevice& device, Simd simd, int threads);

}  // namespace kiln
