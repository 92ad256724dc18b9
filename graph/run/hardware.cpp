#include "graph/run/hardware.hpp"

#include "graph/run/measure_rates.hpp"

#include <chrono>

namespace kiln {
namespace {

/// The Hardware of this machine. It opens devices through OpenCL, and keeps what it measures in the cache folder.
class RealHardware final : public Hardware {
public:
  explicit RealHardware(const EngineSettings& settings)
      : choice_(settings.device),
        application_queue_(settings.options.opencl_queue),
        simd_(settings.options.simd),
        threads_(settings.options.threads) {}

  std::unique_ptr<Device> open_device() override {
    const auto start = std::chrono::steady_clock::now();
    auto device =
        application_queue_ != nullptr ? adopt_opencl_queue(application_queue_) : open_opencl_device(choice_.index);
    opening_seconds_ = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    if (application_queue_ == nullptr) note_devices(opencl_devices());
    return device;
  }

  Calibration known_speeds() override {
    if (choice_.kind == DeviceChoice::Kind::cpu) return guessed_calibration(simd_, threads_);
    return recall_calibration(simd_, threads_, now());
  }

  void measure_cpu(Calibration& calibration) override {
    calibration.cpu = measure_cpu_rates(simd_, threads_);
    keep_cpu_calibration(calibration, simd_, threads_, now());
  }

  void measure_device(Device& device, Calibration& calibration) override {
    measure_device_rates(device, calibration.device);
    calibration.device.opening_seconds = cost_of_opening(opening_seconds_);
    // An application's device may not be the one that other processes get, and its driver was open already. So its
    // figures would mislead them.
    if (application_queue_ == nullptr) keep_device_calibration(calibration, now());
  }

  /// It goes on steadily from the engine's start, so that setting the system's clock cannot spoil a timing.
  TimePoint now() override {
    return start_ + std::chrono::duration_cast<TimePoint::duration>(std::chrono::steady_clock::now() - steady_start_);
  }

  bool has_note(KernelNote note, std::uint64_t kernels) override { return has_kernel_note(note, kernels); }
  void leave_note(KernelNote note, std::uint64_t kernels) override { write_kernel_note(note, kernels); }

private:
  DeviceChoice choice_;
  _cl_command_queue* application_queue_;
  Simd simd_;
  int threads_;
  double opening_seconds_ = 0;
  TimePoint start_ = std::chrono::system_clock::now();
  std::chrono::steady_clock::time_point steady_start_ = std::chrono::steady_clock::now();
};

}  // namespace

std::shared_ptr<Hardware> real_hardware(const EngineSettings& settings) {
  return std::make_shared<RealHardware>(settings);
}

}  // namespace kiln
