#include "graph/plan/plan.hpp"

#include "graph/plan/budget_search.hpp"

namespace kiln {

Plan plan_placed(const Steps& steps, const Machine& machine, const CacheLookup& cache_lookup) {
  Plan plan;
  plan.stages = fuse(steps, machine.caches_tiles);
  plan.stages = add_transfers(plan.stages);

  // Only a schedule tells how much memory the tiles take, so these passes repeat until one fits the budgets.
  BudgetSearch search{machine};
  do {
    cut_into_tiles(plan.stages, machine, search.tile_scale());
    plan.gather_bytes_per_thread = largest_gather(plan.stages);
    if (cache_lookup) find_cached_tiles(plan.stages, cache_lookup);
    plan.schedule = schedule(plan.stages);
    if (cache_lookup && restart_partly_cached_files(plan.stages, plan.schedule)) plan.schedule = schedule(plan.stages);
  } while (search.prepare_another_try(plan));

  search.share_out_spare_memory(plan);
  return plan;
}

}  // namespace kiln
