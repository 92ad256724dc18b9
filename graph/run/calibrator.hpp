#pragma once

#include "graph/run/hardware.hpp"

#include <mutex>

namespace kiln {

/// Holds the speeds that an engine plans by. They start as what is remembered or guessed, and are replaced when the
/// device is measured. It may be used from many threads.
class Calibrator {
public:
  explicit Calibrator(Hardware& hardware) : hardware_(hardware), calibration_(hardware.known_speeds()) {}

  /// Fills in the machine's rates for its number of threads, and those of its device if it has one.
  void fill_in_speeds(Machine& machine);

  /// Measures a device unless its speeds are known or a measurement was tried before. Returns whether they changed.
  bool measure_once(Device& device);

private:
  Hardware& hardware_;
  std::mutex mutex_;
  Calibration calibration_;
};

}  // namespace kiln
