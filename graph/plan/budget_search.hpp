#pragma once

#include "graph/plan/plan.hpp"

namespace kiln {

/// The search for a plan that fits the memory budgets. It halves the tiles until they fit, or until halving no longer
/// helps. It then spills the largest intermediate image to a temporary file, and starts again from the largest tiles.
class BudgetSearch {
public:
  explicit BudgetSearch(const Machine& machine);

  /// The scale to give to `cut_into_tiles` for the next try.
  double tile_scale() const { return scale_; }

  /// Judges a plan that was scheduled at `tile_scale()`, and returns false if it is good enough. Otherwise it lowers
  /// the scale or marks one of the plan's outputs to spill. It throws as `plan_placed` does if neither would help.
  bool prepare_another_try(Plan& plan);

  /// Sets the threads and the memory limit of the final plan. Memory that the schedule does not need goes first to more
  /// threads, and then to letting tasks run ahead.
  void share_out_spare_memory(Plan& plan) const;

private:
  /// What the schedule with the next larger tiles came to.
  struct PreviousTry {
    MemoryUse peak;
    std::size_t tasks = 0;
  };

  double least_scale(const Stages& stages) const;
  bool buffers_fit(const Schedule& schedule) const;
  bool is_worth_shrinking(const MemoryUse& peak) const;
  bool shrinking_has_stalled(const Schedule& schedule) const;
  bool may_spill() const;
  [[noreturn]] void refuse() const;

  const Machine& machine_;
  MemoryUse budget_;
  std::uint64_t max_allocation_ = 0;

  double scale_;
  PreviousTry previous_;
  /// The least that any try needed on each side. An error names it as the budget that would do.
  MemoryUse least_needed_{UINT64_MAX, UINT64_MAX};
  int spills_ = 0;
  std::size_t reads_scheduled_ = 0;
};

}  // namespace kiln
