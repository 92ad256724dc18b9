#pragma once

#include "cli/stop_signals.hpp"

#include <kiln/graph/engine.hpp>

#include <chrono>

namespace kiln::cli {

/// Watches one render. After a second it draws a bar on standard error, if that is a terminal. While it lives,
/// Ctrl-C cancels the render.
class Progress {
public:
  Progress();
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  /// Options for a render of `region` that reports here and fills in `report`.
  RenderOptions options(const Region& region, Report& report);

  /// For watching several renders instead: the bar with a note after it, and its removal to make room for a message.
  void show(double done, std::string_view note = {});
  void clear();

private:
  StopSignals signals_;
  std::chrono::steady_clock::time_point next_drawing_;
  bool on_terminal_, drawn_ = false;
};

}  // namespace kiln::cli
