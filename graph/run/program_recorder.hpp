#pragma once

#include "graph/plan/machine.hpp"
#include "graph/plan/stages.hpp"

#include <kiln/engine/devices.hpp>

#include <set>
#include <string>

namespace kiln {

/// The sources of the programs that some stages would launch on a device, so that they can be built beforehand. Only an
/// op's `cl_process()` knows them. So this runs the first and the last tile of each stage on a stand-in for the device,
/// which does nothing but take notes.
///
/// A program that it misses is built on first use, as any is.
std::set<std::string> programs_of(Stages stages, const Machine& machine, const DeviceInfo& device, bool tuned_kernels);

}  // namespace kiln
