#pragma once

#include "engine/opencl/api.hpp"

#include <mutex>
#include <vector>

namespace kiln {

/// The events of queued commands. `clFinish` need not report a command that failed as it ran: only its event does.
class PendingEvents {
public:
  void watch(cl::Event command);

  /// Forgets the commands that have ended. Once one has failed this throws DeviceFailure for good, because OpenCL
  /// promises nothing of its context after that.
  void require_success();

private:
  std::mutex mutex_;
  std::vector<cl::Event> pending_;
  cl_int failure_ = CL_SUCCESS;
};

}  // namespace kiln
