#pragma once

#include "graph/run/hardware.hpp"

#include <memory>
#include <mutex>
#include <set>

namespace kiln::test {

/// What a simulated GPU can be made to fail at.
enum class GpuOperation : std::uint8_t { allocate, build, launch, upload, download };

/// The figures that a simulated GPU reports. The speeds are never measured, so no test depends on the clock.
struct GpuSpecification {
  /// How many times faster than the simulated CPU it computes and moves bytes.
  double speed = 1000;
  /// What the engine is told that opening it and building one kernel each take.
  double startup_seconds = 0;
  /// What the simulated clock shows a render to take on the CPU, and how much each launch adds to that.
  double render_seconds = 0, launch_seconds = 0;
  /// It refuses to allocate more than this in all, or in one buffer.
  std::uint64_t memory = 1 << 30, max_allocation = 1 << 28;
  /// Whether opening it succeeds.
  bool is_present = true;
};

/// How often a simulated GPU was asked for something, whether or not it then failed.
struct GpuCounts {
  int openings = 0, measurements = 0;
  /// The programs that were built ahead of their first use, and those that were not.
  int builds_ahead = 0, builds_on_use = 0;
  /// Allocations, launches, uploads and downloads together.
  int operations = 0;
  /// Those that failed for any reason.
  int failures = 0;
};

/// A GPU for tests, beside a CPU that is so slow that a small job is worth moving. The pixels are computed by the
/// machine's real OpenCL driver, such as PoCL. What engines learn of it stays in this object, not in the cache folder.
class SimulatedGpu {
public:
  static constexpr int for_ever = 1'000'000;

  explicit SimulatedGpu(const GpuSpecification& specification = {});

  /// Makes an engine that has this GPU as its only device.
  Engine engine(EngineOptions options = {}) const;

  /// Lets an operation succeed `successes` more times, and then fail `failures` times.
  void fail(GpuOperation operation, int successes, int failures);
  /// Lets an operation succeed `successes` more times. From the next one on, everything fails, as after a GPU's reset.
  void lose_at(GpuOperation operation, int successes);
  /// Cancels what remains of `fail`.
  void stop_failing();

  /// Makes opening, or building ahead, last until `resume` is called.
  void stall_opening();
  void stall_building();
  void resume();

  /// Changes the speed that the next measurement finds.
  void set_speed(double speed);
  /// A measurement expires after a minute of this clock, which real time does not move.
  void advance_clock(std::chrono::seconds time);

  GpuCounts counts() const;

private:
  struct State;
  class SimulatedDevice;
  class SimulatedHardware;

  std::shared_ptr<State> state_;
};

}  // namespace kiln::test
