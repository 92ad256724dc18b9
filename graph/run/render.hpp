#pragma once

#include "graph/plan/describe.hpp"
#include "graph/plan/place.hpp"
#include "graph/plan/step_builder.hpp"
#include "graph/run/reporter.hpp"
#include "graph/run/resources.hpp"

namespace kiln {

/// One call of an Engine, from describing its graph to its report.
class Render {
public:
  Render(Resources& resources, const Dag& dag, const RenderOptions& options);

  /// Describes all that a node depends on, and returns its result. Save nodes only pass their input on.
  const Wire& describe_result(std::size_t node);
  /// Describes save nodes, whose writers become the goals.
  void describe_saves(std::span<const std::size_t> nodes);

  const Steps& steps() const { return description_.steps; }
  /// For adding goals to a result.
  StepBuilder builder(std::size_t node) { return {description_.steps, node, Pin::none}; }

  /// Plans and runs the goals, and fills in the caller's report.
  void run();
  /// Only plans them.
  Explanation explain();

private:
  /// A placement, and the machine that it was made for.
  struct Choice {
    Machine machine;
    Placement placement;
  };

  void describe_nodes(std::span<const std::size_t> nodes, std::span<const std::size_t> saves);
  Choice choose_devices(Steps& steps);
  bool try_opening_device(bool pinned);
  void run_steps(Steps steps);
  void attempt(const Steps& steps, const Choice& choice, Writers& writers);

  Resources& resources_;
  const Dag& dag_;
  const RenderOptions& options_;
  Reporter reporter_;
  Description description_;
};

}  // namespace kiln
