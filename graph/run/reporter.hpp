#pragma once

#include "graph/plan/describe.hpp"
#include "graph/run/executor.hpp"

#include <kiln/graph/report.hpp>

#include <map>
#include <mutex>
#include <unordered_set>

namespace kiln {

/// Gathers the Report of one render, over all its passes and attempts.
class Reporter {
public:
  Reporter(const Dag& dag, bool traces) : dag_(dag), traces_(traces) {}

  /// Prepares for the plan to run again. It clears the counts and the warnings of the last run, and keeps those of
  /// planning.
  void restart(bool traces);

  /// May be called from any thread.
  void warn(std::string message);
  /// Records that work moved to the CPU. Only the first time gives a warning.
  void fall_back(std::string_view outcome, const DeviceFailure& cause);

  /// Calls `execute`, and adds its counts to the report, even if the device fails.
  void record(const Plan& plan, const RenderContext& context, const std::function<void(ExecutionStats&)>& execute);
  /// Records which device each node is on.
  void note_placement(const Steps& steps, const Machine& machine, const Device* device);

  /// A node's name in reports; see `Report::Entry::id`.
  std::string id_of(std::size_t node) const;
  /// "cpu" or "opencl:N".
  std::string side_name(bool on_device) const { return on_device ? device_label_ : "cpu"; }

  /// The values that a node has reported, or null.
  SharedTable values_of(std::size_t node) const;
  void forget_values() { values_.clear(); }

  /// The values move into the report.
  Report finish(const Description& description);

private:
  using Clock = std::chrono::steady_clock;

  void add(const Plan& plan, const RenderContext& context, const ExecutionStats& stats);

  const Dag& dag_;
  bool traces_;
  Clock::time_point start_ = Clock::now();
  std::mutex warnings_mutex_;
  std::unordered_set<std::string> warned_;
  Report report_;
  /// How many of the warnings came before the last pass ran.
  std::size_t planning_warnings_ = 0;
  /// Whether each node is on the device. A node is absent if the result needs none of its steps.
  std::map<std::size_t, bool> on_device_;
  /// How many pixels were computed for each node.
  std::map<std::size_t, std::uint64_t> pixels_;
  std::map<std::size_t, SharedTable> values_;
  std::map<std::thread::id, int> thread_numbers_;
  std::string device_label_;
  bool has_device_ = false, prefers_device_ = false;
};

/// The word for a kind of stage in an Explanation or a timeline.
std::string to_string(StageKind kind);

}  // namespace kiln
