#include "engine/opencl/injected_failure.hpp"

#include "engine/opencl/device.hpp"

#include <atomic>

namespace kiln {
namespace {

std::atomic<DeviceOperation> failing_operation;
std::atomic<int> successes_left, failures_left;

}  // namespace

InjectedFailure::InjectedFailure(DeviceOperation operation, int successes, int failures) {
  failing_operation = operation;
  successes_left = successes;
  failures_left = failures;
}

InjectedFailure::~InjectedFailure() { failures_left = 0; }

void InjectedFailure::check(DeviceOperation operation) {
  if (failures_left <= 0 || operation != failing_operation || successes_left-- > 0) return;
  --failures_left;
  throw DeviceFailure("a failure was injected");
}

}  // namespace kiln
