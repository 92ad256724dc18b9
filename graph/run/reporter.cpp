#include "graph/run/reporter.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kiln {
namespace {

double seconds_in(std::chrono::steady_clock::duration time) { return std::chrono::duration<double>(time).count(); }

}  // namespace

std::string to_string(StageKind kind) {
  constexpr std::array names{"source", "read", "compute", "reduce", "upload", "download", "write", "values"};
  return names.at(static_cast<std::size_t>(kind));
}

void Reporter::restart(bool traces) {
  traces_ = traces;
  start_ = Clock::now();
  for (const std::string& warning : std::span{report_.warnings}.subspan(planning_warnings_)) warned_.erase(warning);
  report_.warnings.resize(planning_warnings_);
  report_ = {.device_name = std::move(report_.device_name),
             .fallbacks = std::move(report_.fallbacks),
             .warnings = std::move(report_.warnings),
             .plan_reused = true};
  pixels_.clear();
  thread_numbers_.clear();
}

void Reporter::warn(std::string message) {
  const std::scoped_lock lock{warnings_mutex_};
  // A file that is opened for two passes gives the same warning twice.
  if (warned_.insert(message).second) report_.warnings.push_back(std::move(message));
}

void Reporter::fall_back(std::string_view outcome, const DeviceFailure& cause) {
  if (report_.fallbacks.empty()) warn(fmt::format("{}, because {}", outcome, cause.what()));
  report_.fallbacks.emplace_back(cause.what());
}

void Reporter::record(const Plan& plan, const RenderContext& context,
                      const std::function<void(ExecutionStats&)>& execute) {
  planning_warnings_ = report_.warnings.size();
  context.host_pool.take_peak();
  if (context.device != nullptr) context.device->pool().take_peak();
  ExecutionStats stats{.is_traced = traces_};
  const Clock::time_point start = Clock::now();
  const auto count = [&] {
    report_.running_seconds += seconds_in(Clock::now() - start);
    add(plan, context, stats);
  };
  try {
    execute(stats);
  } catch (const DeviceFailure&) {
    count();
    throw;
  }
  count();
}

void Reporter::add(const Plan& plan, const RenderContext& context, const ExecutionStats& stats) {
  report_.kernel_launches += stats.launches;
  report_.uploaded_bytes += stats.uploaded_bytes;
  report_.downloaded_bytes += stats.downloaded_bytes;
  report_.spilled_bytes += stats.spilled_bytes;
  report_.peak_host_bytes = std::max<std::uint64_t>(report_.peak_host_bytes, context.host_pool.take_peak());
  if (context.device != nullptr) {
    report_.peak_device_bytes = std::max<std::uint64_t>(report_.peak_device_bytes, context.device->pool().take_peak());
  }
  for (const auto& [node, table] : stats.values) values_[node] = table;
  for (const TaskTiming& timing : stats.timings) {
    const Stage& stage = plan.stages[timing.stage];
    const bool is_work = stage.kind != StageKind::upload && stage.kind != StageKind::download && !stage.is_conversion;
    for (const std::size_t node : stage.nodes) pixels_[node] += is_work ? timing.region.pixels() : 0;
    if (!traces_) continue;
    std::vector<std::string> ids;
    for (const std::size_t node : stage.nodes) ids.push_back(id_of(node));
    report_.timeline.push_back({.kind = to_string(stage.kind),
                                .nodes = std::move(ids),
                                .on_device = stage.on_device,
                                .region = timing.region,
                                .thread = thread_numbers_.emplace(timing.thread, thread_numbers_.size()).first->second,
                                .start_seconds = seconds_in(timing.start - start_),
                                .seconds = seconds_in(timing.end - timing.start)});
  }
}

void Reporter::note_placement(const Steps& steps, const Machine& machine, const Device* device) {
  for (const Step& step : steps.all) {
    if (step.is_needed() && !step.is_conversion) on_device_[step.node] |= step.on_device;
  }
  has_device_ = machine.device && device != nullptr;
  prefers_device_ = machine.prefers_device;
  if (device == nullptr) return;
  device_label_ = fmt::format("opencl:{}", device->info().index);
  report_.device_name = device->info().name;
}

std::string Reporter::id_of(std::size_t node) const {
  const DagNode& data = dag_.nodes[node];
  return data.id.empty() ? fmt::format("{}#{}", data.op_name(), node) : data.id;
}

SharedTable Reporter::values_of(std::size_t node) const {
  const auto found = values_.find(node);
  return found != values_.end() ? found->second : nullptr;
}

Report Reporter::finish(const Description& description) {
  // Identical nodes share a table, which the last of them can take without a copy.
  std::vector<SharedTable> tables;
  tables.reserve(description.nodes.size());
  for (const auto& [index, described] : description.nodes) tables.push_back(values_of(described.computed_by));
  values_.clear();

  Report report = report_;
  for (const auto& [index, described] : description.nodes) {
    const DagNode& node = dag_.nodes[index];
    const auto placed = on_device_.find(described.computed_by);
    const auto pixels = pixels_.find(index);
    const bool elided = placed == on_device_.end();
    const bool meant_for_device = has_device_ && node.op != nullptr && node.op->info.opencl &&
                                  (node.pin == Pin::opencl || (node.pin == Pin::none && prefers_device_));
    report.nodes.push_back({.id = id_of(index),
                            .op = std::string{node.op_name()},
                            .device = side_name(elided ? meant_for_device : placed->second),
                            .elided = elided,
                            .pixels = pixels != pixels_.end() ? pixels->second : 0,
                            .values = unshared(std::move(tables[report.nodes.size()]))});
  }
  report.planning_seconds = seconds_in(Clock::now() - start_) - report.running_seconds;
  return report;
}

}  // namespace kiln
