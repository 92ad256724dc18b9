#include "graph/run/lazy_device.hpp"

#include <algorithm>

namespace kiln {

Device& LazyDevice::open() {
  if (settings_.device.kind == DeviceChoice::Kind::cpu) {
    throw Error("this needs an OpenCL device, and the engine was told to use the CPU");
  }
  {
    const std::scoped_lock opening{opening_mutex_};
    if (!was_tried()) try_opening();
  }
  const std::scoped_lock lock{mutex_};
  if (failure_) throw DeviceFailure(*failure_);
  return *device_;
}

void LazyDevice::try_opening() {
  try {
    std::unique_ptr<Device> opened = hardware_.open_device();
    opened->pool().set_limit(budget(*opened));
    const std::scoped_lock lock{mutex_};
    device_ = std::move(opened);
  } catch (const std::exception& failure) {
    const std::scoped_lock lock{mutex_};
    failure_ = failure.what();
  }
}

Device* LazyDevice::if_open() {
  const std::scoped_lock lock{mutex_};
  return device_.get();
}

bool LazyDevice::was_tried() {
  const std::scoped_lock lock{mutex_};
  return device_ || failure_;
}

bool LazyDevice::is_absent() {
  const std::scoped_lock lock{mutex_};
  return settings_.device.kind == DeviceChoice::Kind::cpu || (failure_ && !device_);
}

void LazyDevice::check_after(const DeviceFailure& failure) {
  Device* device = if_open();
  if (device == nullptr || is_lost()) return;
  // A device that only lacked memory, or refused one kernel, can still finish its queue.
  try {
    device->finish();
  } catch (const DeviceFailure&) {
    const std::scoped_lock lock{mutex_};
    failure_ = std::string{"the OpenCL device was lost earlier: "} + failure.what();
  }
}

bool LazyDevice::is_lost() {
  const std::scoped_lock lock{mutex_};
  return device_ && failure_;
}

std::uint64_t LazyDevice::budget(const Device& device) const {
  // OpenCL cannot say how much memory is free, so the default leaves room for the driver, the display and other
  // programs.
  constexpr std::uint64_t default_tenths = 6;
  const std::uint64_t asked = settings_.options.device_memory;
  return asked != 0 ? asked : device.info().memory / 10 * default_tenths;
}

std::uint64_t LazyDevice::cache_budget(const Device& device) const {
  return std::min(settings_.options.cache, budget(device) / 2);
}

_cl_command_queue* LazyDevice::share_queue() {
  shares_queue_ = true;
  return open().queue();
}

}  // namespace kiln
