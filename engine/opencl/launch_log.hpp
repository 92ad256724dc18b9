#pragma once

#include <kiln/engine/cl_job.hpp>

#include <set>
#include <string>

namespace kiln {

/// While it lives, it notes what every device launches. It lets tests see that they reach each kernel and variant.
class LaunchLog {
public:
  /// The kernel's name, each macro as "ROWS=4", and a work-group that the op chose as "16x16".
  using Words = std::set<std::string>;

  LaunchLog();
  ~LaunchLog();
  LaunchLog(const LaunchLog&) = delete;
  LaunchLog& operator=(const LaunchLog&) = delete;

  /// Whether some launch had all of these.
  bool has(const Words& words) const;

  static void note(const ClLaunch& launch);

private:
  std::set<Words> launches_;
};

}  // namespace kiln
