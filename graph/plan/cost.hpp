#pragma once

#include "graph/plan/machine.hpp"
#include "graph/plan/stages.hpp"

#include <set>

namespace kiln {

/// The predicted time of a plan, in seconds.
struct Cost {
  /// The time with the machine to itself.
  double running = 0;
  /// The time for which it occupies the busiest of the parts that all renders share: the cores, the bus and the device.
  /// It is less than `running` if the render mostly waits for one thread to read or write a file.
  double shared = 0;
  /// The time to open the driver, and to build the kernels that have not been built before.
  double startup = 0;
};

/// The arithmetic of a step that is needed, in the unit of `AreaLayout::work`. Files count for nothing, and a repeat is
/// priced by the steps of its round.
double step_operations(const Step& step);

/// The time to touch some bytes and do some arithmetic, on the CPU or the device, with nothing else running.
double compute_seconds(double bytes, double operations, bool on_device, const Machine& machine);

/// The time to upload or download some bytes.
double transfer_seconds(double bytes, const Machine& machine);

/// The time that one stage takes with nothing else running.
double stage_seconds(const Stages& stages, const Stage& stage, const Machine& machine);

/// The `Computation::signature` of each stage that runs on the device.
std::set<std::uint64_t> device_signatures(const Stages& stages);

/// The time that all the stages take together. Decoding, the CPU, the device, uploads, downloads and encoding overlap.
Cost predict(const Stages& stages, const Machine& machine);

}  // namespace kiln
