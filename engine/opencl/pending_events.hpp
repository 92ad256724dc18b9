#pragma once

#include "engine/opencl/api.hpp"

#include <mutex>
#include <vector>

namespace kiln {

/// The events of the queued commands that are not yet known to have succeeded. They are needed because `clFinish` may
/// not report a command that failed while running.
class PendingEvents {
public:
  void watch(cl::Event command);

  /// Forgets the commands that have ended. Once one has failed, this throws DeviceFailure on every call, because OpenCL
  /// does not promise that the context still works.
  void require_success();

private:
  std::mutex mutex_;
  std::vector<cl::Event> pending_;
  cl_int failure_ = CL_SUCCESS;
};

}  // namespace kiln
