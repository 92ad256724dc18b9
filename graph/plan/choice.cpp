#include "graph/plan/choice.hpp"

#include <algorithm>

namespace kiln {
namespace {

/// The first run of a placement fills pools and caches, so its timing counts from the second.
constexpr int runs_to_trust = 2;

/// Once a job has run this often, it is worth trying the placements that are predicted to be a little slower.
constexpr int runs_before_trials = 10;
/// A prediction may be too high by this factor.
constexpr double prediction_error = 2;

/// The model is rough, and the CPU has fewer surprises, so the device must win by this factor.
constexpr double device_margin = 1.05;

/// A start-up in the background slows other work a little, so it is not begun for a smaller gain than this.
constexpr double least_gain_seconds = 0.1;

/// Timings say nothing about a render that shares the machine.
Timings timings_for(const Alternatives& alternatives, const Workload& workload) {
  return workload.side_by_side == 1 && workload.timings_of ? workload.timings_of(alternatives.job) : Timings{};
}

double expected(const Cost& cost, const Timing& timing, const Workload& workload) {
  if (timing.runs >= runs_to_trust) return timing.best_seconds;
  return std::max(cost.running, cost.shared * workload.side_by_side);
}

/// A start-up that has taken longer than expected is not assumed to be about to end.
double startup_left(const Cost& cost, const Workload& workload) {
  constexpr double least_share_left = 0.25;
  return std::max(cost.startup - workload.starting_seconds, cost.startup * least_share_left);
}

/// The renders that are known to be under way or still to come, counting this one.
double known_renders(const Workload& workload) {
  return static_cast<double>(std::max<std::int64_t>(workload.renders_left, workload.side_by_side));
}

/// If nobody has said how many renders will follow, a second one that would gain is taken as the sign of a loop.
bool looks_like_loop(double forgone_seconds, const Workload& workload) {
  return workload.renders_left == 0 && workload.forgone_seconds > 0 && forgone_seconds > 0 &&
         workload.forgone_seconds + forgone_seconds > least_gain_seconds;
}

std::size_t index_of_least(const std::vector<double>& values) {
  return std::ranges::min_element(values) - values.begin();
}

}  // namespace

std::vector<double> expected_seconds(const Alternatives& alternatives, const Workload& workload) {
  const Timings timings = timings_for(alternatives, workload);
  std::vector<double> seconds(alternatives.costs.size());
  for (std::size_t i = 0; i < seconds.size(); ++i)
    seconds[i] = expected(alternatives.costs[i], timings.at(i), workload);
  return seconds;
}

Choice choose(const Alternatives& alternatives, const Workload& workload) {
  const Timings timings = timings_for(alternatives, workload);
  int runs = 0;
  for (const Timing& timing : timings) runs += timing.runs;

  std::vector<double> running, total;
  for (std::size_t i = 0; i < alternatives.costs.size(); ++i) {
    const Cost& cost = alternatives.costs[i];
    const bool is_on_trial = runs >= runs_before_trials && timings.at(i).runs < runs_to_trust && cost.startup == 0;
    running.push_back(expected(cost, timings.at(i), workload) * (i > 0 ? device_margin : 1) /
                      (is_on_trial ? prediction_error : 1));
    total.push_back(running.back() + startup_left(cost, workload));
  }
  Choice choice{.taken = index_of_least(total), .fastest = index_of_least(running)};
  choice.forgone_seconds = (running[choice.taken] - running[choice.fastest]) / workload.side_by_side;

  const double renders = known_renders(workload);
  const bool repays_opening =
      choice.forgone_seconds * renders > std::max(alternatives.opening_seconds, least_gain_seconds);
  // A lone job gains nothing from the build, and its process must wait for it. So it builds only if it has come before.
  const bool will_recur =
      repays_opening && (renders > 1 || (workload.were_wanted && workload.were_wanted(alternatives.kernels)));
  choice.starts_ahead = will_recur || looks_like_loop(choice.forgone_seconds, workload);
  choice.wants_kernels = repays_opening && !choice.starts_ahead;
  return choice;
}

}  // namespace kiln
