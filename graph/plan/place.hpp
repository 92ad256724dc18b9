#pragma once

#include "graph/plan/choice.hpp"
#include "graph/plan/steps.hpp"

#include <string>

namespace kiln {

/// A summary of the choice between the CPU and the device. Each step's own side is in `Step::on_device`.
struct Placement {
  bool uses_device = false;
  /// What was compared, and the outcome. There are no costs if the placement does not depend on them.
  Alternatives alternatives;
  Choice choice;
  /// The stages that the device should now be started for, if any: those that this render has to wait for, or else
  /// those of `Choice::starts_ahead`.
  Stages stages_to_start;
  /// Whether it is the former.
  bool waits_for_startup = false;
  /// The reason for the choice, as `kiln explain` prints it.
  std::string why;
};

/// Puts each step on the CPU or on the device. A minimum cut over the costs of computing and of transfers proposes a
/// split. A cut cannot model fusion, overlap or start-up, so the split is then scored with those, and compared with
/// running everything on the CPU and everything on the device.
Placement place(Steps& steps, const Machine& machine);

/// The reason why a step is on its side, as `kiln explain` prints it.
std::string why_placed(const Steps& steps, const Step& step, const Placement& placement, const Machine& machine);

}  // namespace kiln
