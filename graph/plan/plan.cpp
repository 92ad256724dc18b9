#include "graph/plan/plan.hpp"

#include "graph/plan/budget_search.hpp"
#include "graph/plan/passes.hpp"
#include "graph/plan/too_many_tiles.hpp"

namespace kiln {

Plan make_plan(Steps& steps, const PlanContext& context) {
  Plan plan;
  find_regions(steps);

  plan.machine = context.machine_for(steps);
  plan.placement = place(steps, plan.machine);
  if (plan.awaits_device()) return plan;

  const bool holds_large_images = order_reductions(steps, plan.machine);
  plan.stages = fuse(steps, plan.machine.caches_tiles);
  plan.stages = add_transfers(plan.stages);

  // Only a schedule tells how much memory the tiles take, so these passes repeat until one fits the budgets.
  const CacheLookup& cache = context.cache_lookup;
  BudgetSearch search{plan.machine, context, holds_large_images};
  const auto try_sizing = [&] {
    cut_into_tiles(plan.stages, plan.machine, search.sizing());
    plan.may_share_inputs = search.sizing().may_share_inputs;
    plan.gather_bytes_per_thread = count_working_memory(plan.stages, plan.may_share_inputs);
    if (cache) find_cached_tiles(plan.stages, cache);
    plan.schedule = schedule(plan.stages);
    if (cache && restart_partly_cached_files(plan.stages, plan.schedule)) plan.schedule = schedule(plan.stages);
  };
  do {
    try {
      try_sizing();
    } catch (const TooManyTiles&) {
      if (!search.undo_halving()) throw;
      try_sizing();
    }
  } while (search.prepare_another_try(plan));

  search.share_out_spare_memory(plan);
  return plan;
}

}  // namespace kiln
