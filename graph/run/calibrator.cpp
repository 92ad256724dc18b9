#include "graph/run/calibrator.hpp"

#include "graph/run/measure_rates.hpp"

namespace kiln {

void Calibrator::fill_in_speeds(Machine& machine) {
  const std::scoped_lock lock{mutex_};
  machine.cpu = calibration_.cpu;
  if (machine.device) machine.device = calibration_.device;
}

bool Calibrator::refresh_cpu() {
  const std::scoped_lock measuring{measuring_mutex_};
  Calibration calibration = current();
  if (host_budget_ < measuring_bytes || hardware_.now() < calibration.cpu_expiry) return false;
  hardware_.measure_cpu(calibration);
  replace(std::move(calibration));
  return true;
}

bool Calibrator::refresh_device(Device& device, std::uint64_t device_budget) {
  const std::scoped_lock measuring{measuring_mutex_};
  Calibration calibration = current();
  const bool is_trusted = calibration.device_name == device.info().name && hardware_.now() < calibration.device_expiry;
  if (is_trusted || device_budget < measuring_bytes || !is_accelerator(device)) return false;
  // If the measurement fails, the old figures stay, and it is not tried again.
  calibration.device_name = device.info().name;
  calibration.device_expiry = TimePoint::max();
  replace(calibration);
  try {
    hardware_.measure_device(device, calibration);
  } catch (const DeviceFailure&) {
    return false;  // If the device is broken, a render will find out and recover.
  }
  replace(std::move(calibration));
  return true;
}

Calibration Calibrator::current() {
  const std::scoped_lock lock{mutex_};
  return calibration_;
}

void Calibrator::replace(Calibration calibration) {
  const std::scoped_lock lock{mutex_};
  calibration_ = std::move(calibration);
}

}  // namespace kiln
