#pragma once

#include "graph/plan/describe.hpp"
#include "graph/plan/step_builder.hpp"
#include "graph/run/resources.hpp"

#include <chrono>
#include <mutex>
#include <set>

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

private:
  using Clock = std::chrono::steady_clock;

  void describe_nodes(std::span<const std::size_t> nodes, std::span<const std::size_t> saves);
  void run_steps(Steps steps);
  ClDevice* device_for(const Steps& steps);
  void note_placement(const Steps& steps);
  void list_nodes();
  void warn(std::string message);

  Resources& resources_;
  const Dag& dag_;
  const RenderOptions& options_;
  Clock::time_point start_ = Clock::now();
  Description description_;
  std::mutex warnings_mutex_;
  Report report_;
  /// The nodes with a step that ran on the CPU or on the device.
  std::set<std::size_t> on_cpu_, on_device_;
  std::string device_label_;
};

}  // namespace kiln
