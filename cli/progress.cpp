#include "cli/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <utility>

namespace kiln::cli {

Progress::Progress()
    : next_drawing_(std::chrono::steady_clock::now() + std::chrono::seconds{1}),
      on_terminal_(isatty(STDERR_FILENO) != 0) {}

Progress::~Progress() { clear(); }

void Progress::clear() {
  if (std::exchange(drawn_, false)) std::fputs("\r\x1b[K", stderr);
}

RenderOptions Progress::options(const Region& region, Report& report) {
  const auto progress = [this](double done) {
    show(done);
    return !StopSignals::stop_asked();
  };
  return {.region = region, .progress = progress, .report = &report};
}

void Progress::show(double done, std::string_view note) {
  const auto now = std::chrono::steady_clock::now();
  if (!on_terminal_ || now < next_drawing_) return;
  next_drawing_ = now + std::chrono::milliseconds{100};
  drawn_ = true;
  constexpr int width = 24;  // with a batch's note, the line then fits 80 columns
  const auto percent = std::clamp(static_cast<int>(100 * done), 0, 100);
  const auto bar = fmt::format("\r[{:<{}}] {:3}%{}", std::string(percent * width / 100, '#'), width, percent, note);
  std::fputs(bar.c_str(), stderr);
}

}  // namespace kiln::cli
