#pragma once

#include "graph/run/hardware.hpp"

#include <mutex>

namespace kiln {

/// Holds the speeds that an engine plans by. They start as what is remembered or guessed, and are replaced when the CPU
/// or the device is measured. It may be used from many threads.
class Calibrator {
public:
  Calibrator(const EngineSettings& settings, Hardware& hardware)
      : host_budget_(settings.options.memory), hardware_(hardware), calibration_(hardware.known_speeds()) {}

  /// Fills in the rates of the machine's CPU, and those of its device if it has one.
  void fill_in_speeds(Machine& machine);

  /// These two measure a part whose figures are guessed or have expired, unless that would exceed its memory budget.
  /// They return whether they did. The engine should have no other work on that part meanwhile.
  bool refresh_cpu();
  bool refresh_device(Device& device, std::uint64_t device_budget);

private:
  Calibration current();
  void replace(Calibration calibration);

  std::uint64_t host_budget_;
  Hardware& hardware_;
  /// Held during a measurement, which must not hold up those who only read the figures.
  std::mutex measuring_mutex_;
  std::mutex mutex_;
  Calibration calibration_;
};

}  // namespace kiln
