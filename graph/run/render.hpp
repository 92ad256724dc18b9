#pragma once

#include "graph/plan/describe.hpp"
#include "graph/plan/step_builder.hpp"
#include "graph/run/reporter.hpp"
#include "graph/run/resources.hpp"
#include "graph/run/watched_files.hpp"

namespace kiln {

/// The state of one call of an Engine: the graph's description, its plan and its report. A caller describes some nodes,
/// adds goals, and then runs or explains them. Later calls may `restart` it to run the same plan again.
class Render {
public:
  Render(Resources& resources, const Dag& dag, const RenderOptions& options);

  /// Describes some nodes and all that they depend on. Save nodes among them only pass their input on.
  void describe_results(std::span<const std::size_t> nodes) { describe_nodes(nodes, {}); }
  /// The result of a node that has been described.
  const Wire& result(std::size_t node) const { return description_.nodes.at(node).result; }
  /// Describes one node, and returns its result.
  const Wire& describe_result(std::size_t node);
  /// Describes save nodes, given in ascending order, whose writers become the goals.
  void describe_saves(std::span<const std::size_t> nodes);

  const Steps& steps() const { return description_.steps; }
  /// A builder with which the caller adds goals, such as a destination for the node's result.
  StepBuilder builder(std::size_t node) { return {description_.steps, node, Pin::none}; }

  /// Plans and runs the goals, and fills in the caller's report. The destinations are in the order of their numbers.
  void run(std::span<const Tile> destinations = {});
  /// Computes the values of a node that has been described, and nothing else. It fills in the caller's report too.
  ValueTable run_for_values(std::size_t node);
  /// Plans the goals without running them.
  Explanation explain();

  /// Whether the plan that has run can be used for other pixels of the same size and format.
  bool can_run_again() const;
  /// Makes the next `run` use that plan. If the device fails, that run throws and does not recover.
  void restart(const RenderOptions& options);

private:
  /// What changes in the planning of another attempt, after the device has failed. The defaults are for the first.
  struct RetrySettings {
    /// See `Machine::tile_scale`.
    double tile_scale = 1;
    bool avoids_device = false;
  };

  /// Runs some work with this render's monitor in place, so that the work can be cancelled.
  void monitored(const std::function<void()>& work);
  void run_goals();
  void fill_in_report();
  void describe_nodes(std::span<const std::size_t> nodes, std::span<const std::size_t> saves);
  /// Plans the steps once, for the machine as it is. It opens the device only if they cannot do without it.
  Plan plan_for(Steps& steps, const RetrySettings& retry);
  /// Plans the steps, and starts the device if the plan asks for that. If it must wait for the device, it then plans
  /// again. It waits outside the engine's threads, which other renders can use meanwhile.
  Plan runnable_plan(Steps& steps, const RetrySettings& retry, const ActiveRenders::Entry& active);
  /// Adds what this render knows to the engine's own view.
  Workload with_own_share(Workload workload) const;
  /// Whether the CPU cannot do without the device for steps whose regions are known.
  bool requires_device(const Steps& steps) const;
  /// If the device cannot be opened, the user gets a warning.
  void open_device_for_pins();
  /// Runs one pass, with as many attempts as a failing device makes necessary.
  void run_steps(Steps steps);
  void attempt(Steps& steps, const RetrySettings& retry, Writers& writers, const ActiveRenders::Entry& active);
  void execute_plan(Plan& plan, Writers& writers, const ActiveRenders::Entry& active);
  void run_again();
  /// Whether a new plan would place the steps as the last one did, and would not start the device.
  bool placement_stands() const;

  Resources& resources_;
  const Dag& dag_;
  const RenderOptions* options_;
  /// It is never empty. It is optional only so that `restart` can construct it again.
  std::optional<ProgressMonitor> monitor_;
  std::span<const Tile> destinations_;
  std::uint64_t allocated_before_;
  Reporter reporter_;
  Description description_;
  WatchedFiles inputs_;

  /// The plan of the last pass.
  std::optional<Plan> plan_;
  /// Whether the plan suits only this run, because an op looked at pixels while planning, or because the device failed.
  bool is_one_off_ = false;
  /// How many tasks of the device's start-up were done when it was made.
  std::uint64_t startup_tasks_ = 0;
  /// See `Workload::side_by_side`.
  int side_by_side_ = 1;
};

}  // namespace kiln
