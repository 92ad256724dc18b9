#include "graph/run/render.hpp"

#include "graph/run/explain.hpp"
#include "graph/run/external.hpp"
#include "graph/run/output_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace kiln {
namespace {

bool touches_device_memory(const Step& step) {
  const auto* external = step.as<ExternalStep>();
  return step.is_needed() &&
         ((external != nullptr && external->pixels.on_device) || (step.destination && step.destination->on_device));
}

bool is_pinned_to_device(const Step& step) {
  return step.is_needed() && step.has_kernel && !step.is_conversion && step.pin == Pin::opencl;
}

}  // namespace

Render::Render(Resources& resources, const Dag& dag, const RenderOptions& options)
    : resources_(resources),
      dag_(dag),
      options_(&options),
      monitor_(std::in_place, options.progress),
      allocated_before_(resources.allocated_bytes()),
      reporter_(dag, options.trace) {}

void Render::monitored(const std::function<void()>& work) {
  try {
    const ProgressMonitor::Scope scope{&*monitor_};
    work();
  } catch (...) {
    monitor_->rethrow_stop();
    throw;
  }
}

const Wire& Render::describe_result(std::size_t node) {
  describe_results({&node, 1});
  return result(node);
}

void Render::describe_saves(std::span<const std::size_t> nodes) { describe_nodes(nodes, nodes); }

void Render::describe_nodes(std::span<const std::size_t> nodes, std::span<const std::size_t> saves) {
  const auto run_now = [this](Steps steps) {
    is_one_off_ = true;
    run_steps(std::move(steps));
    plan_.reset();
  };
  const DescribeContext context{
      .region = options_->region,
      .saves = saves,
      .warn = [this](std::string message) { reporter_.warn(std::move(message)); },
      .sandbox = resources_.settings.sandbox,
      .run_now = run_now,
      .expansions = resources_.settings.options.cache > 0 ? &resources_.expansions : nullptr,
      .pixels_per_job = [this](std::size_t bytes) { return resources_.pixels_per_job(bytes); }};
  inputs_ = WatchedFiles{dag_, nodes};
  monitored([&] { resources_.threads.run([&] { description_ = describe(dag_, nodes, context); }); });
  inputs_.add_other_files(description_.steps);
  check_output_names(dag_, description_, inputs_, resources_.settings.sandbox);
}

void Render::run(std::span<const Tile> destinations) {
  destinations_ = destinations;
  run_goals();
  fill_in_report();
}

ValueTable Render::run_for_values(std::size_t node) {
  const std::size_t computed_by = description_.nodes.at(node).computed_by;
  Steps& steps = description_.steps;
  const auto step = std::ranges::find_if(steps.all, [&](const Step& step) {
    return step.node == computed_by && step.as<ValuesStep>() != nullptr && step.as<ValuesStep>()->is_reported;
  });
  if (step != steps.all.end()) {
    steps.goals.push_back(step - steps.all.begin());
    run_goals();
  }
  SharedTable table = reporter_.values_of(computed_by);
  fill_in_report();
  return unshared(std::move(table));
}

void Render::run_goals() {
  monitored([&] { plan_ ? run_again() : run_steps(std::move(description_.steps)); });
  resources_.history.note_forgone(plan_->placement);
}

void Render::fill_in_report() {
  Report* report = options_->report;
  if (report == nullptr) return reporter_.forget_values();
  *report = reporter_.finish(description_);
  report->opencl_opened = resources_.starter.is_opening() || resources_.device.was_tried();
  report->allocated_bytes = resources_.allocated_bytes() - allocated_before_;
}

bool Render::can_run_again() const {
  const auto reads_other_files = [](const Stage& stage) {
    return stage.read.stream && stage.read.stream->version() != 0;
  };
  // A plan records which tiles come from the cache. That changes with every render, so no plan is reused with a cache.
  return !is_one_off_ && !resources_.cache_lookup() && placement_stands() &&
         std::ranges::none_of(plan_->stages, reads_other_files);
}

bool Render::placement_stands() const {
  const Placement& placement = plan_->placement;
  if (placement.alternatives.costs.empty()) return true;
  const Choice choice = choose(placement.alternatives, with_own_share(resources_.workload()));
  return choice.taken == placement.choice.taken && !choice.starts_ahead &&
         resources_.starter.status().finished_tasks == startup_tasks_;
}

void Render::restart(const RenderOptions& options) {
  options_ = &options;
  monitor_.emplace(options.progress);
  allocated_before_ = resources_.allocated_bytes();
  reporter_.restart(options.trace);
}

void Render::run_again() {
  const ActiveRenders::Entry active{resources_.active_renders};
  side_by_side_ = active.side_by_side();
  Writers none{dag_};
  resources_.threads.run([&] { execute_plan(*plan_, none, active); });
  inputs_.require_unchanged(dag_);
}

Explanation Render::explain() {
  Explanation explanation;
  monitored([&] {
    Steps& steps = description_.steps;
    const std::optional<DeviceProfile> unopened = resources_.machine().device;
    Plan plan = plan_for(steps, {});
    while (plan.awaits_device()) {
      resources_.starter.start({}, plan.machine, ActiveRenders::Entry{resources_.active_renders}.has_been_alone());
      resources_.starter.wait();
      plan = plan_for(steps, {});
    }
    // Planning may have opened the driver, which a run would have to do as well.
    if (unopened && plan.machine.device) plan.machine.device->opening_seconds = unopened->opening_seconds;
    reporter_.note_placement(steps, plan.machine, resources_.device.if_open());
    explanation = explanation_of(description_, reporter_, plan);
  });
  return explanation;
}

Plan Render::plan_for(Steps& steps, const RetrySettings& retry) {
  const bool is_automatic = resources_.settings.device.kind == DeviceChoice::Kind::automatic;
  const auto machine_for = [&](const Steps& with_regions) {
    if (requires_device(with_regions)) {
      resources_.device.open();
    } else if (is_automatic && !retry.avoids_device && std::ranges::any_of(with_regions.all, is_pinned_to_device)) {
      open_device_for_pins();
    }
    startup_tasks_ = resources_.starter.status().finished_tasks;
    Machine machine = resources_.machine();
    machine.workload = with_own_share(std::move(machine.workload));
    machine.tile_scale = retry.tile_scale;
    if (retry.avoids_device || (resources_.device.is_lost() && !requires_device(steps))) machine.device.reset();
    return machine;
  };
  const auto label_of = [this](std::size_t node) { return dag_.nodes[node].label(); };
  Plan plan;
  resources_.threads.run([&] { plan = make_plan(steps, {machine_for, resources_.cache_lookup(), label_of}); });
  return plan;
}

Plan Render::runnable_plan(Steps& steps, const RetrySettings& retry, const ActiveRenders::Entry& active) {
  const bool is_idle = active.side_by_side() == 1;
  Plan plan = plan_for(steps, retry);
  const bool depends_on_speeds = !plan.placement.alternatives.costs.empty();
  if (depends_on_speeds && is_idle && resources_.refresh_calibration()) plan = plan_for(steps, retry);
  for (;;) {
    const Stages to_start = std::exchange(plan.placement.stages_to_start, {});
    if (!to_start.empty()) resources_.starter.start(to_start, plan.machine, is_idle);
    if (!plan.placement.waits_for_startup && !plan.awaits_device()) return plan;
    const ActiveRenders::Pause pause{resources_.active_renders};
    resources_.starter.wait();
    plan = plan_for(steps, retry);
  }
}

Workload Render::with_own_share(Workload workload) const {
  workload.side_by_side = side_by_side_;
  workload.renders_left = options_->renders_left;
  return workload;
}

bool Render::requires_device(const Steps& steps) const {
  return resources_.settings.device.kind == DeviceChoice::Kind::opencl ||
         std::ranges::any_of(steps.all, touches_device_memory);
}

void Render::open_device_for_pins() {
  try {
    resources_.device.open();
  } catch (const DeviceFailure& failure) {
    reporter_.fall_back("nodes that are pinned to OpenCL ran on the CPU", failure);
  }
}

void Render::run_steps(Steps steps) {
  const ActiveRenders::Entry active{resources_.active_renders};
  side_by_side_ = active.side_by_side();
  RetrySettings retry;
  Writers writers{dag_};
  // A device that fails gets a second try, with its memory freed and with smaller tiles, unless it is lost. After that
  // the CPU takes over.
  constexpr double retry_tile_scale = 0.125;
  for (int failures = 0;; ++failures) {
    try {
      attempt(steps, retry, writers, active);
      break;
    } catch (const DeviceFailure& failure) {
      is_one_off_ = true;
      resources_.recover_from(failure);
      if (failures == 0 && !resources_.device.is_lost()) {
        retry.tile_scale = retry_tile_scale;
        continue;
      }
      if (retry.avoids_device || requires_device(steps)) throw;
      reporter_.fall_back("the work was finished on the CPU", failure);
      retry = {.avoids_device = true};
    }
  }
  inputs_.require_unchanged(dag_);
  writers.publish();
}

void Render::attempt(Steps& steps, const RetrySettings& retry, Writers& writers, const ActiveRenders::Entry& active) {
  Plan plan = runnable_plan(steps, retry, active);
  resources_.threads.run([&] {
    writers.open(plan.stages);
    execute_plan(plan, writers, active);
    writers.finish();
  });
  Device* device = resources_.device.if_open();
  reporter_.note_placement(steps, plan.machine, device);
  if (device != nullptr && is_accelerator(*device)) resources_.history.note_built(device_signatures(plan.stages));
  plan_ = std::move(plan);
}

void Render::execute_plan(Plan& plan, Writers& writers, const ActiveRenders::Entry& active) {
  const RenderContext context = resources_.context_for(plan);
  bind_external(plan.stages, dag_, destinations_, context.device);
  // With a tile cache, the time depends on what the cache holds.
  const bool is_timed =
      !plan.placement.alternatives.costs.empty() && context.cache == nullptr && !resources_.starter.status().is_busy;
  const TimePoint start = resources_.hardware->now();
  reporter_.record(plan, context,
                   [&](ExecutionStats& stats) { execute(plan, dag_, context, writers, *monitor_, stats); });
  const std::chrono::duration<double> time = resources_.hardware->now() - start;
  if (is_timed && active.has_been_alone()) resources_.history.note_time(plan.placement, time.count());
  unbind_external(plan.stages);
}

}  // namespace kiln
