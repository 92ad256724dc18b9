#include "graph/run/calibrator.hpp"

namespace kiln {

void Calibrator::fill_in_speeds(Machine& machine) {
  const std::scoped_lock lock{mutex_};
  machine.cpu = calibration_.cpu(machine.threads);
  if (machine.device) machine.device = calibration_.device;
}

bool Calibrator::measure_once(Device& device) {
  {
    const std::scoped_lock lock{mutex_};
    if (calibration_.device_name == device.info().name) return false;
    calibration_.device_name = device.info().name;
  }
  // The lock is not held here. Measuring runs tasks, and a thread that waits for them may pick up a task of another
  // render, which may need the lock.
  try {
    Calibration measured = hardware_.measure_speeds(device);
    const std::scoped_lock lock{mutex_};
    calibration_ = std::move(measured);
    return true;
  } catch (const DeviceFailure&) {
    return false;  // The guesses stay. If the device is broken, the render will find out and recover.
  }
}

}  // namespace kiln
