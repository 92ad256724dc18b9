#include "engine/opencl/launch_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <mutex>

namespace kiln {
namespace {

std::mutex launch_log_mutex;
LaunchLog* open_launch_log = nullptr;

}  // namespace

LaunchLog::LaunchLog() {
  const std::scoped_lock lock{launch_log_mutex};
  open_launch_log = this;
}

LaunchLog::~LaunchLog() {
  const std::scoped_lock lock{launch_log_mutex};
  open_launch_log = nullptr;
}

bool LaunchLog::has(const Words& words) const {
  const std::scoped_lock lock{launch_log_mutex};
  return std::ranges::any_of(launches_, [&](const Words& launch) { return std::ranges::includes(launch, words); });
}

void LaunchLog::note(const ClLaunch& launch) {
  const std::scoped_lock lock{launch_log_mutex};
  if (open_launch_log == nullptr) return;
  Words words{std::string{launch.kernel}};
  for (const ClDefine& define : launch.defines) words.insert(fmt::format("{}={}", define.name, define.value));
  if (launch.group[0] > 0) words.insert(fmt::format("{}x{}", launch.group[0], launch.group[1]));
  open_launch_log->launches_.insert(std::move(words));
}

}  // namespace kiln
