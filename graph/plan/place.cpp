#include "graph/plan/plan.hpp"

namespace kiln {

void place(Steps& steps, const Machine& machine) {
  for (Step& step : steps.all) {
    if (const auto* given = step.as<GivenStep>()) {
      step.on_device = given->pixels.on_device;
    } else if (!step.has_kernel || !machine.device) {
      step.on_device = false;
    } else if (step.adapts) {
      step.on_device = steps.all[step.inputs.front().from.owner].on_device;
    } else {
      step.on_device = step.pin == Pin::opencl || (step.pin == Pin::none && machine.prefers_device);
    }
  }
}

}  // namespace kiln
