#include "graph/run/device_starter.hpp"

#include "engine/progress_monitor.hpp"
#include "graph/run/program_recorder.hpp"

#include <algorithm>

namespace kiln {
namespace {

/// What kernels are chosen for while the real device is unknown.
DeviceInfo usual_gpu() { return {.kind = "gpu", .local_memory = 48 << 10}; }

}  // namespace

void DeviceStarter::start(const Stages& stages, const Machine& machine, bool is_idle) {
  // A progress callback may use the engine, so it must not be called under the lock.
  const ProgressMonitor::Scope unpolled{nullptr};
  const std::scoped_lock lock{mutex_};
  history_.clear_forgone();
  if (!is_opening_ && !device_.was_tried()) {
    if (is_idle) calibrator_.refresh_cpu();
    is_opening_ = true;
    queue_.push([this](const std::stop_token& /*stop*/) { open(); });
  }

  const std::set<std::uint64_t> signatures = device_signatures(stages);
  if (std::ranges::includes(requested_, signatures)) return;
  const Device* opened = device_.if_open();
  const DeviceInfo info = opened != nullptr ? opened->info() : usual_gpu();
  queue_.push([this, signatures, programs = programs_of(stages, machine, info, settings_.uses_tuned_kernels(info))](
                  const std::stop_token& stop) { build(programs, signatures, stop); });
  requested_.insert(signatures.begin(), signatures.end());
}

void DeviceStarter::open() try {
  Device& opened = device_.open();
  calibrator_.refresh_device(opened, device_.budget(opened));
  is_opening_ = false;
} catch (const std::exception&) {
  is_opening_ = false;  // The LazyDevice keeps the reason, for any render that cannot do without the device.
}

void DeviceStarter::build(const std::set<std::string>& programs, const std::set<std::uint64_t>& signatures,
                          const std::stop_token& stop) try {
  Device& opened = device_.open();
  if (!is_accelerator(opened)) return;
  for (const std::string& program : programs) {
    if (stop.stop_requested()) return;
    opened.build(program);
  }
  history_.note_built(signatures);
} catch (const std::exception&) {
  history_.note_failed_build(signatures);
}

}  // namespace kiln
