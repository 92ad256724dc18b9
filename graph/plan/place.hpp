#pragma once

#include "graph/plan/cost.hpp"
#include "graph/plan/steps.hpp"

#include <string>

namespace kiln {

/// How the steps that were free to go either way were placed.
struct Placement {
  bool uses_device = false;
  /// What a plan that was passed over for its start-up would have saved without it.
  double forgone_seconds = 0;
  std::string why;
};

/// Gives each step a side. A minimum cut of compute and transfer costs proposes a split. Fusion, overlap and start-up
/// are beyond a cut, so it is then scored with them, against all on the CPU and all on the device.
Placement place(Steps& steps, const Machine& machine);

/// Why a step is where it is.
std::string why_placed(const Step& step, const Placement& placement, const Machine& machine);

}  // namespace kiln
