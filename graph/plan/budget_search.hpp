#pragma once

#include "graph/plan/passes.hpp"

namespace kiln {

/// The part of a device's budget that tiles and scratch memory may take.
std::uint64_t budget_for_tiles(const DeviceProfile& device);

/// The search for a plan that fits the memory budgets. It tries these remedies in order:
/// 1. Tiles that were enlarged to gather their input less often go back towards their usual size.
/// 2. All tiles are halved until they fit, or until halving no longer helps.
/// 3. The pieces of a tile stop sharing a copy of their input, and the halving starts again.
/// 4. The largest intermediate image spills to a temporary file, and the search starts from the beginning.
/// 5. All intermediate images spill, as those of a long iteration must. This comes before 2 would cut blocks thin.
class BudgetSearch {
public:
  /// `holds_large_images` is `Holding::large_images`.
  BudgetSearch(const Machine& machine, const PlanContext& context, bool holds_large_images);

  /// What to give to `cut_into_tiles` for the next try.
  const TileSizing& sizing() const { return sizing_; }

  /// Judges a plan that was scheduled with `sizing()`, and returns false if it is good enough. Otherwise it changes
  /// the sizing or marks one of the plan's outputs to spill. It throws as `make_plan` does if neither would help.
  bool prepare_another_try(Plan& plan);

  /// Goes back to the tiles of the try before, and halves them no more. Returns false if they had not been halved.
  bool undo_halving();

  /// Sets the threads and the memory limits of the final plan. Memory that the schedule does not need goes first to
  /// more threads, then to a reserve for what no plan counts, and then to letting tasks run ahead.
  void share_out_spare_memory(Plan& plan) const;

private:
  /// The peak and the number of tasks of the schedule before the tiles were last halved.
  struct PreviousTry {
    MemoryUse peak;
    std::size_t tasks = 0;
  };

  double least_scale(const Stages& stages) const;
  bool buffers_fit(const Schedule& schedule) const;
  bool is_worth_shrinking(const Plan& plan) const;
  bool shrinking_has_stalled(const Schedule& schedule) const;
  bool may_spill_singly() const;
  /// Applies the first of remedies 3 to 5 that is left, once smaller tiles no longer help. It throws if there is none.
  void give_up_speed_for_memory(Plan& plan);
  /// Goes back to the largest tiles after a spill.
  void start_again();
  std::string culprit_in(const Plan& plan, bool on_device) const;
  [[noreturn]] void refuse(const Plan& plan) const;

  const Machine& machine_;
  const PlanContext& context_;
  bool holds_large_images_;
  MemoryUse budget_;
  std::uint64_t max_allocation_ = 0;

  TileSizing sizing_;
  PreviousTry previous_;
  double least_plannable_scale_ = 0;
  /// The least that any try needed on each side. An error names it as the budget that would do.
  MemoryUse least_needed_{UINT64_MAX, UINT64_MAX};
  std::size_t spills_ = 0;
  std::size_t reads_scheduled_ = 0;
};

}  // namespace kiln
