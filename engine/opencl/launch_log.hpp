#pragma once

#include <kiln/engine/cl_job.hpp>

#include <set>
#include <string>

namespace kiln {

/// A record of the kernels that any device launches while it lives. Tests use it to check that they reach each kernel
/// and each of its variants.
class LaunchLog {
public:
  /// One launch, as words: the kernel's name, each macro as "ROWS=4", and a work-group that the op chose as "16x16".
  using Words = std::set<std::string>;

  LaunchLog();
  ~LaunchLog();
  LaunchLog(const LaunchLog&) = delete;
  LaunchLog& operator=(const LaunchLog&) = delete;

  /// Whether some launch had all of these words.
  bool has(const Words& words) const;

  /// Adds a launch to the log that is alive, if there is one.
  static void note(const ClLaunch& launch);

private:
  std::set<Words> launches_;
};

}  // namespace kiln
