#include "graph/plan/passes.hpp"

#include <kiln/engine/parallel.hpp>

#include <algorithm>

namespace kiln {

std::uint64_t count_working_memory(Stages& stages, bool may_share_inputs) {
  // What an op needs may differ across the image, so every tile is asked. That can take a millisecond for a warp.
  constexpr std::int64_t most_batches = 64;
  double per_thread = 0;
  for (Stage& stage : stages) {
    if (!stage.computation || !stage.computation->traits().reads_areas) continue;
    const Grid& grid = stage.outputs.front().grid;
    stage.working_memory.resize(grid.size());
    const std::size_t batches = std::min<std::size_t>(grid.size(), most_batches);
    parallel_for(batches, [&](std::size_t batch) {
      for (std::size_t i = batch; i < grid.size(); i += batches) {
        stage.working_memory[i] = stage.computation->working_memory(grid.tile(i), stage.on_device, may_share_inputs);
      }
    });
    for (const WorkingMemory& memory : stage.working_memory) per_thread = std::max(per_thread, memory.bytes_per_thread);
  }
  return counted_bytes(per_thread);
}

}  // namespace kiln
