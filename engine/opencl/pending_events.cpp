#include "engine/opencl/pending_events.hpp"

#include <utility>

namespace kiln {

void PendingEvents::watch(cl::Event command) {
  const std::scoped_lock lock{mutex_};
  pending_.push_back(std::move(command));
}

void PendingEvents::require_success() {
  const std::scoped_lock lock{mutex_};
  std::erase_if(pending_, [&](const cl::Event& command) {
    // This uses the C call, so that nothing is thrown while the list is being rearranged.
    cl_int status = CL_COMPLETE;
    const cl_int error = clGetEventInfo(command(), CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, nullptr);
    if (error != CL_SUCCESS) status = error;
    if (status < 0) failure_ = status;
    return status <= CL_COMPLETE;
  });
  if (failure_ != CL_SUCCESS) throw DeviceFailure(explain({failure_, "queued command"}));
}

}  // namespace kiln
