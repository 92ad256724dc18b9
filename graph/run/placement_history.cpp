#include "graph/run/placement_history.hpp"

namespace kiln {

double PlacementHistory::forgone_seconds() {
  const std::scoped_lock lock{mutex_};
  return forgone_seconds_;
}

void PlacementHistory::add_forgone(double seconds) {
  const std::scoped_lock lock{mutex_};
  forgone_seconds_ += seconds;
}

void PlacementHistory::clear_forgone() {
  const std::scoped_lock lock{mutex_};
  forgone_seconds_ = 0;
}

bool PlacementHistory::is_built(std::uint64_t signature) {
  const std::scoped_lock lock{mutex_};
  if (!built_.contains(signature) && hardware_.has_built(signature)) built_.insert(signature);
  return built_.contains(signature);
}

void PlacementHistory::note_built_kernels(const Stages& stages) {
  const std::scoped_lock lock{mutex_};
  for (const Stage& stage : stages) {
    if (!stage.on_device || !stage.computation) continue;
    const std::uint64_t signature = stage.computation->signature();
    if (built_.insert(signature).second) hardware_.remember_built(signature);
  }
}

}  // namespace kiln
