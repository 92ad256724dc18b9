#pragma once

namespace kiln::cli {

/// While one lives, Ctrl-C, SIGTERM or a hang-up only asks for a stop, so that the work can clear its files away.
/// A second such signal ends the program at once, since work that is stuck never looks.
class StopSignals {
public:
  StopSignals();
  ~StopSignals();
  StopSignals(const StopSignals&) = delete;
  StopSignals& operator=(const StopSignals&) = delete;

  static bool stop_asked();
  static void await_stop();
};

}  // namespace kiln::cli
