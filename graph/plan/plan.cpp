#include "graph/plan/plan.hpp"

#include "graph/over_budget.hpp"
#include "graph/plan/budget_search.hpp"
#include "graph/plan/passes.hpp"
#include "graph/plan/too_many_tiles.hpp"

namespace kiln {
namespace {

/// The passes from fusion on.
void plan_stages(Plan& plan, const Steps& steps, const Holding& holding, const PlanContext& context) {
  plan.stages = fuse(steps, plan.machine.caches_tiles);
  plan.stages = add_transfers(plan.stages);

  // Only a schedule tells how much memory the tiles take, so these passes repeat until one fits the budgets.
  const CacheLookup& cache = context.cache_lookup;
  BudgetSearch search{plan.machine, context, holding.large_images};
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
}

}  // namespace

Plan make_plan(Steps& steps, const PlanContext& context) {
  Plan plan;
  find_regions(steps);

  plan.machine = context.machine_for(steps);
  plan.placement = place(steps, plan.machine);
  if (plan.awaits_device()) return plan;

  const Holding holding = order_reductions(steps, plan.machine, SpareMemory::some);
  try {
    plan_stages(plan, steps, holding, context);
  } catch (const OverBudget&) {
    // What is held grows with the budget, so without this the budget that an error names might not be enough.
    if (!holding.takes_spare_memory) throw;
    plan_stages(plan, steps, order_reductions(steps, plan.machine, SpareMemory::none), context);
  }
  return plan;
}

}  // namespace kiln
