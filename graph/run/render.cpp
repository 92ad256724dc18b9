#include "graph/run/render.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kiln {
namespace {

template <class TimePoint>
double seconds_since(TimePoint start) {
  return std::chrono::duration<double>(TimePoint::clock::now() - start).count();
}

bool touches_device_memory(const Step& step) {
  const auto* given = step.as<GivenStep>();
  return step.is_needed() &&
         ((given != nullptr && given->pixels.on_device) || (step.destination && step.destination->on_device));
}

bool is_pinned_to_device(const Step& step) { return step.is_needed() && step.has_kernel && step.pin == Pin::opencl; }

}  // namespace

Render::Render(Resources& resources, const Dag& dag, const RenderOptions& options)
    : resources_(resources), dag_(dag), options_(options) {}

const Wire& Render::describe_result(std::size_t node) {
  describe_nodes({&node, 1}, {});
  return description_.nodes.at(node).result;
}

void Render::describe_saves(std::span<const std::size_t> nodes) { describe_nodes(nodes, nodes); }

void Render::describe_nodes(std::span<const std::size_t> nodes, std::span<const std::size_t> saves) {
  const DescribeContext context{.region = options_.region,
                                .saves = saves,
                                .warn = [this](std::string message) { warn(std::move(message)); },
                                .run_now = [this](Steps steps) { run_steps(std::move(steps)); }};
  resources_.with_threads([&] { description_ = describe(dag_, nodes, context); });
}

void Render::run() {
  resources_.with_threads([&] { run_steps(std::move(description_.steps)); });
  if (options_.report == nullptr) return;
  list_nodes();
  report_.opencl_opened = resources_.device_is_open();
  report_.planning_seconds = seconds_since(start_) - report_.running_seconds;
  *options_.report = std::move(report_);
}

void Render::run_steps(Steps steps) {
  // Idle buffers up to this much spare the next render its page faults.
  constexpr std::uint64_t kept_bytes = 256 << 20;

  find_regions(steps);
  ClDevice* device = device_for(steps);
  const Machine machine = resources_.machine(device);
  place(steps, machine);
  const Plan plan = plan_placed(steps, machine);
  note_placement(steps);

  const Workshop workshop = resources_.workshop(device);
  workshop.host_pool.set_limit(std::min(machine.host_budget, std::max(plan.allowance.host, kept_bytes)));
  workshop.host_pool.take_peak();
  if (device != nullptr) device->pool().take_peak();

  const Clock::time_point start = Clock::now();
  execute(plan, dag_, workshop, options_.progress, report_);
  report_.running_seconds += seconds_since(start);

  report_.peak_host_bytes = std::max<std::uint64_t>(report_.peak_host_bytes, workshop.host_pool.take_peak());
  if (device == nullptr) return;
  report_.peak_device_bytes = std::max<std::uint64_t>(report_.peak_device_bytes, device->pool().take_peak());
  report_.device_name = device->info().name;
  device_label_ = fmt::format("opencl:{}", device->info().index);
}

ClDevice* Render::device_for(const Steps& steps) {
  if (resources_.choice() == DeviceChoice::Kind::opencl || std::ranges::any_of(steps.all, touches_device_memory)) {
    return &resources_.device();
  }
  if (resources_.choice() == DeviceChoice::Kind::cpu || std::ranges::none_of(steps.all, is_pinned_to_device)) {
    return nullptr;
  }
  try {
    return &resources_.device();
  } catch (const DeviceFailure& failure) {
    report_.fallbacks.emplace_back(failure.what());
    warn(fmt::format("nodes that are pinned to OpenCL ran on the CPU, because {}", failure.what()));
    return nullptr;
  }
}

void Render::note_placement(const Steps& steps) {
  for (const Step& step : steps.all) {
    if (step.is_needed() && !step.adapts) (step.on_device ? on_device_ : on_cpu_).insert(step.node);
  }
}

void Render::list_nodes() {
  for (const auto& [index, described] : description_.nodes) {
    const DagNode& node = dag_.nodes[index];
    const bool elided = !on_cpu_.contains(described.computed_by) && !on_device_.contains(described.computed_by);
    const bool meant_for_device =
        node.op != nullptr && node.op->info.opencl && !device_label_.empty() &&
        (node.pin == Pin::opencl || (node.pin == Pin::none && resources_.choice() == DeviceChoice::Kind::opencl));
    const bool on_device = elided ? meant_for_device : on_device_.contains(described.computed_by);
    report_.nodes.push_back({.id = node.id.empty() ? fmt::format("{}#{}", node.op_name(), index) : node.id,
                             .op = std::string{node.op_name()},
                             .device = on_device ? device_label_ : "cpu",
                             .elided = elided});
  }
}

void Render::warn(std::string message) {
  const std::scoped_lock lock{warnings_mutex_};
  // A file that is opened for two passes says the same twice.
  if (std::ranges::find(report_.warnings, message) == report_.warnings.end())
    report_.warnings.push_back(std::move(message));
}

}  // namespace kiln
