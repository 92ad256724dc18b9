#pragma once

#include "graph/plan/machine.hpp"
#include "graph/plan/stages.hpp"

namespace kiln {

/// Predicted seconds.
struct Cost {
  double running = 0;
  /// Opening the driver, and building the kernels that were never built.
  double startup = 0;
};

/// Of some work alone, on one side.
double compute_seconds(double bytes, double operations, bool on_device, const Machine& machine);

/// Of moving bytes across the bus.
double transfer_seconds(double bytes, const Machine& machine);

/// Of one stage alone.
double stage_seconds(const Stages& stages, const Stage& stage, const Machine& machine);

/// Of all stages, where decoding, each processor, each way of the bus and encoding work at once.
Cost predict(const Stages& stages, const Machine& machine);

}  // namespace kiln
