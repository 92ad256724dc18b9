#pragma once

#include "graph/run/calibration.hpp"
#include "graph/run/engine_settings.hpp"

#include <memory>

namespace kiln {

/// Where an engine gets its device, and the speeds that the planner goes by. The real one asks OpenCL, the clock and
/// the user's cache folder. Tests supply a simulated one.
class Hardware {
public:
  virtual ~Hardware() = default;

  /// Throws DeviceFailure if there is none. An engine calls it at most once.
  virtual std::unique_ptr<Device> open_device() = 0;

  /// The speeds that an earlier process measured, or else a guess. It does not open the device.
  virtual Calibration known_speeds() = 0;
  /// These two measure one part of a calibration, set its expiry, and remember it for later processes.
  virtual void measure_cpu(Calibration& calibration) = 0;
  virtual void measure_device(Device& device, Calibration& calibration) = 0;

  /// The clock by which renders are timed and calibrations expire.
  virtual TimePoint now() = 0;

  /// Whether any process has left this note about some kernels.
  virtual bool has_note(KernelNote note, std::uint64_t kernels) = 0;
  virtual void leave_note(KernelNote note, std::uint64_t kernels) = 0;
};

/// The machine that the process runs on.
std::shared_ptr<Hardware> real_hardware(const EngineSettings& settings);

/// Gives access to the private constructor of Engine, which takes the hardware to use.
struct EngineAccess {
  static Engine engine(EngineOptions options, std::shared_ptr<Hardware> hardware) {
    return {std::move(options), std::move(hardware)};
  }
};

}  // namespace kiln
