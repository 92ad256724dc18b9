#include "tests/drivers/launch_log.hpp"

#include "graph/run/hardware.hpp"
#include "tests/support/wrapped_device.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kiln::test {
namespace {

class LoggedDevice final : public WrappedDevice {
public:
  LoggedDevice(std::unique_ptr<Device> real, std::set<LaunchLog::Words>& launches)
      : WrappedDevice(std::move(real)), launches_(launches) {}

  void launch(const std::string& source, const ClLaunch& launch,
              std::initializer_list<std::span<const ClArgument>> arguments) override {
    WrappedDevice::launch(source, launch, arguments);
    LaunchLog::Words words{std::string{launch.kernel}};
    for (const ClDefine& define : launch.defines) words.insert(fmt::format("{}={}", define.name, define.value));
    if (launch.group[0] > 0) words.insert(fmt::format("{}x{}", launch.group[0], launch.group[1]));
    launches_.insert(std::move(words));
  }

private:
  std::set<LaunchLog::Words>& launches_;
};

class LoggedHardware final : public Hardware {
public:
  LoggedHardware(const EngineOptions& options, std::set<LaunchLog::Words>& launches)
      : real_(real_hardware(EngineSettings{options})), launches_(launches) {}

  std::unique_ptr<Device> open_device() override {
    return std::make_unique<LoggedDevice>(real_->open_device(), launches_);
  }
  Calibration known_speeds() override { return real_->known_speeds(); }
  void measure_cpu(Calibration& calibration) override { real_->measure_cpu(calibration); }
  void measure_device(Device& device, Calibration& calibration) override { real_->measure_device(device, calibration); }
  TimePoint now() override { return real_->now(); }
  bool has_note(KernelNote note, std::uint64_t kernels) override { return real_->has_note(note, kernels); }
  void leave_note(KernelNote note, std::uint64_t kernels) override { real_->leave_note(note, kernels); }

private:
  std::shared_ptr<Hardware> real_;
  std::set<LaunchLog::Words>& launches_;
};

}  // namespace

Engine LaunchLog::engine(const EngineOptions& options) {
  return EngineAccess::engine(options, std::make_shared<LoggedHardware>(options, launches_));
}

bool LaunchLog::has(const Words& words) const {
  return std::ranges::any_of(launches_, [&](const Words& launch) { return std::ranges::includes(launch, words); });
}

}  // namespace kiln::test
