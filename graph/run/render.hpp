#pragma once

#include "graph/plan/describe.hpp"
#include "graph/plan/place.hpp"
#include "graph/plan/step_builder.hpp"
#include "graph/run/reporter.hpp"
#include "graph/run/resources.hpp"
#include "graph/run/watched_files.hpp"

namespace kiln {

/// One call of an Engine, from describing its graph to its report; and perhaps more calls that share its plan.
class Render {
public:
  Render(Resources& resources, const Dag& dag, const RenderOptions& options);

  /// Describes all that some nodes depend on. Save nodes only pass their input on.
  void describe_results(std::span<const std::size_t> nodes) { describe_nodes(nodes, {}); }
  const Wire& result(std::size_t node) const { return description_.nodes.at(node).result; }
  /// Both, for one node.
  const Wire& describe_result(std::size_t node);
  /// Describes save nodes, given in ascending order, whose writers become the goals.
  void describe_saves(std::span<const std::size_t> nodes);

  const Steps& steps() const { return description_.steps; }
  /// For adding goals to a result.
  StepBuilder builder(std::size_t node) { return {description_.steps, node, Pin::none}; }

  /// Plans and runs the goals, and fills in the caller's report. The destinations are in the order of their numbers.
  void run(std::span<const Tile> destinations = {});
  /// Only plans them.
  Explanation explain();

  /// Whether the plan that has run would do for other pixels of the same size and format.
  bool can_run_again() const;
  /// Makes the next `run` use that plan. It then throws a DeviceFailure rather than recover from it.
  void restart(const RenderOptions& options);

private:
  /// A placement, and the machine that it was made for.
  struct Choice {
    Machine machine;
    Placement placement;
  };

  /// Runs some work on the engine's threads, where it sees a request to stop.
  void monitored(const std::function<void()>& work);
  void describe_nodes(std::span<const std::size_t> nodes, std::span<const std::size_t> saves);
  Choice choose_devices(Steps& steps);
  bool try_opening_device(bool pinned);
  void run_steps(Steps steps);
  void attempt(const Steps& steps, const Choice& choice, Writers& writers);
  void execute_plan(Plan& plan, Writers& writers);
  void run_again();

  Resources& resources_;
  const Dag& dag_;
  const RenderOptions* options_;
  /// Never empty, but made anew for the options of each run.
  std::optional<ProgressMonitor> monitor_;
  std::span<const Tile> destinations_;
  std::uint64_t allocated_before_;
  Reporter reporter_;
  Description description_;
  WatchedFiles inputs_;

  /// That of the last pass.
  std::optional<Plan> plan_;
  /// Whether it owes something to this render alone: pixels that an op saw, or a failure of the device.
  bool is_one_off_ = false;
  /// See `Placement::forgone_seconds`: what each run loses, and what all of them have.
  double forgone_per_run_ = 0, forgone_ = 0;
};

}  // namespace kiln
