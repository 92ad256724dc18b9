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

  /// Forgets what a plan did, but not what its planning found, so that it can run again.
  void restart(bool traces);

  /// May be called from any thread.
  void warn(std::string message);
  void fall_back(std::string_view outcome, const DeviceFailure& cause);

  /// Calls `execute`, and counts what it did even if it then throws.
  void record(const Plan& plan, const RenderContext& context, const std::function<void(ExecutionStats&)>& execute);
  void note_placement(const Steps& steps, const Machine& machine, const Device* device);

  std::string id_of(std::size_t node) const;
  std::string side_name(bool on_device) const { return on_device ? device_label_ : "cpu"; }

  Report finish(const Description& description) const;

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
  /// Of the nodes that have a step which the result needs.
  std::map<std::size_t, bool> on_device_;
  std::map<std::size_t, std::uint64_t> pixels_;
  std::map<std::thread::id, int> thread_numbers_;
  std::string device_label_;
  bool has_device_ = false, prefers_device_ = false;
};

/// As in an Explanation.
std::string to_string(StageKind kind);

}  // namespace kiln
