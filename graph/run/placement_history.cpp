#include "graph/run/placement_history.hpp"

namespace kiln {

double PlacementHistory::forgone_seconds() {
  const std::scoped_lock lock{mutex_};
  return forgone_seconds_;
}

void PlacementHistory::note_forgone(const Placement& placement) {
  if (placement.choice.wants_kernels) hardware_.leave_note(KernelNote::wanted, placement.alternatives.kernels);
  const std::scoped_lock lock{mutex_};
  forgone_seconds_ += placement.choice.forgone_seconds;
}

bool PlacementHistory::were_wanted(std::uint64_t kernels) { return hardware_.has_note(KernelNote::wanted, kernels); }

void PlacementHistory::clear_forgone() {
  const std::scoped_lock lock{mutex_};
  forgone_seconds_ = 0;
}

bool PlacementHistory::is_built(std::uint64_t signature) {
  const std::scoped_lock lock{mutex_};
  if (!built_.contains(signature) && hardware_.has_note(KernelNote::built, signature)) built_.insert(signature);
  return built_.contains(signature);
}

void PlacementHistory::note_built(const std::set<std::uint64_t>& signatures) {
  const std::scoped_lock lock{mutex_};
  for (const std::uint64_t signature : signatures) {
    if (built_.insert(signature).second) hardware_.leave_note(KernelNote::built, signature);
  }
}

void PlacementHistory::note_failed_build(const std::set<std::uint64_t>& signatures) {
  const std::scoped_lock lock{mutex_};
  built_.insert(signatures.begin(), signatures.end());
}

Timings PlacementHistory::timings_of(std::uint64_t job) {
  const std::scoped_lock lock{mutex_};
  const auto found = timings_.find(job);
  return found != timings_.end() ? found->second : Timings{};
}

void PlacementHistory::note_time(const Placement& placement, double seconds) {
  // An engine whose jobs never repeat must not grow without end.
  constexpr std::size_t most_jobs = 4096;
  // Only the first few runs are counted, so the count cannot overflow.
  constexpr int most_runs = 1000;
  const std::scoped_lock lock{mutex_};
  if (timings_.size() > most_jobs) timings_.clear();
  Timing& timing = timings_[placement.alternatives.job].at(placement.choice.taken);
  timing.best_seconds = timing.runs == 0 ? seconds : std::min(timing.best_seconds, seconds);
  timing.runs = std::min(timing.runs + 1, most_runs);
}

}  // namespace kiln
