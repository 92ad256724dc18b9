#include "graph/plan/plan.hpp"

#include "engine/opencl/device.hpp"
#include "graph/over_budget.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace kiln {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;

/// A sixteenth of the device's budget is left for what ops upload besides pixels: weights, tables and geometry.
constexpr std::uint64_t table_share = 16;

/// Twice the least that will do lets each stage work a band ahead of the next.
std::uint64_t allowance_for(std::uint64_t peak, std::uint64_t budget) {
  return std::min(budget, std::max(2 * peak, peak + 64 * mebibyte));
}

/// The time that a schedule takes to make is in proportion to this.
std::size_t reads_in(const Schedule& schedule) {
  std::size_t reads = 0;
  for (const Task& task : schedule.tasks) reads += task.reads.size();
  return reads;
}

/// Whether smaller tiles still would take too long to plan. That comes soonest where every band reads every other, as
/// in a rotation: halving the tiles then makes four times the reads.
bool is_too_fine(const Schedule& schedule) {
  return reads_in(schedule) > std::clamp<std::size_t>(32 * schedule.tasks.size(), 100'000, 1'000'000);
}

class BudgetFitter {
public:
  BudgetFitter(Stages stages, const Machine& machine, const CacheLookup& cache_lookup)
      : plan_{std::move(stages)}, machine_(machine), cache_lookup_(cache_lookup), budget_{machine.host_budget} {
    if (!machine.device) return;
    budget_.device = machine.device->budget - machine.device->budget / table_share;
    max_allocation_ = machine.device->max_allocation;
  }

  Plan fit() && {
    constexpr int most_spills = 8;
    constexpr std::size_t most_reads = 6'000'000;  // a few seconds of searching
    for (int spills = 0; !shrink_tiles_to_fit(); ++spills) {
      if (spills == most_spills || reads_scheduled_ > most_reads || least_.host <= budget_.host ||
          !spill_largest_store())
        refuse();
    }
    share_out_budgets();
    return std::move(plan_);
  }

private:
  /// What the order does not need goes first to more threads, and then to running ahead.
  void share_out_budgets() {
    const MemoryUse& peak = plan_.schedule.peak;
    std::uint64_t threads = machine_.threads;
    if (plan_.gather_bytes_per_thread > 0)
      threads = std::min(threads, (budget_.host - peak.host) / plan_.gather_bytes_per_thread);
    plan_.threads = static_cast<int>(threads);
    plan_.memory_limit = {allowance_for(peak.host, budget_.host - threads * plan_.gather_bytes_per_thread),
                          allowance_for(peak.device, budget_.device)};
  }

  /// Halves the tiles until they fit, or until that no longer helps.
  bool shrink_tiles_to_fit() {
    // Memory beyond this buys little speed, so tiles shrink a few times to stay under it.
    constexpr std::uint64_t modest_peak = 128 * mebibyte;
    constexpr double least_efficient_scale = 0.25;

    const bool resident = std::ranges::all_of(plan_.stages, &Stage::on_device);
    const double least_scale = machine_.tile > 0 ? machine_.tile_scale : resident ? 0x1p-24 : 0x1p-12;
    MemoryUse before{UINT64_MAX, UINT64_MAX};
    std::size_t tasks_before = 0;
    for (double scale = machine_.tile_scale;; scale /= 2) {
      make_schedule(scale);
      reads_scheduled_ += reads_in(plan_.schedule);
      const MemoryUse peak = plan_.schedule.peak, needed = peak + MemoryUse{plan_.gather_bytes_per_thread};
      least_ = {std::min(least_.host, needed.host), std::min(least_.device, needed.device)};
      const bool buffers_fit = plan_.schedule.largest_device_buffer <= max_allocation_;
      const bool fits = needed.within(budget_) && buffers_fit;
      const bool roomy = peak.host <= std::min(modest_peak, budget_.host / 2) && peak.device <= budget_.device / 2;
      const bool small_enough = roomy || machine_.caches_tiles || scale <= std::max(least_efficient_scale, least_scale);
      if (fits && small_enough) return true;

      // Twice the tasks that hold as much are waiting for something other than their tiles' size.
      const bool stuck = buffers_fit && plan_.schedule.tasks.size() > tasks_before * 3 / 2 && tasks_before > 64 &&
                         peak.host > before.host / 32 * 31 &&
                         (peak.device <= budget_.device || peak.device > before.device / 32 * 31);
      if (stuck || scale <= least_scale || is_too_fine(plan_.schedule)) return fits;
      before = peak;
      tasks_before = plan_.schedule.tasks.size();
    }
  }

  void make_schedule(double scale) {
    cut_into_tiles(plan_.stages, machine_, scale);
    plan_.gather_bytes_per_thread = largest_gather(plan_.stages);
    for (Stage& stage : plan_.stages) stage.reads_to_end = false;
    if (cache_lookup_) find_cached_tiles(plan_.stages, cache_lookup_);
    plan_.schedule = schedule(plan_.stages);
    if (cache_lookup_ && restart_partly_cached_files()) plan_.schedule = schedule(plan_.stages);
  }

  /// A file that cannot seek is read from its start, whatever of it is kept. It is then read to its end, for the
  /// renders to come.
  bool restart_partly_cached_files() {
    bool any = false;
    for (const Task& task : plan_.schedule.tasks) {
      Stage& stage = plan_.stages[task.stage];
      if (stage.kind != StageKind::read || stage.read.stream->seekable() || stage.cached.contains(task.tile)) continue;
      stage.cached.clear();
      stage.reads_to_end = any = true;
    }
    return any;
  }

  /// Sends the tiles of the output that holds the most at the peak to a temporary file.
  bool spill_largest_store() {
    std::map<Port, std::pair<std::uint64_t, std::size_t>> held;
    for (const std::size_t index : tiles_held_at_host_peak(plan_.schedule)) {
      const StoredTile& tile = plan_.schedule.tiles[index];
      held[tile.port].first += tile.bytes.host;
      ++held[tile.port].second;
    }
    const auto largest = std::ranges::max_element(held, {}, [](const auto& store) { return store.second.first; });
    // A few tiles are just those that are being made and read.
    if (largest == held.end() || largest->second.first == 0 || largest->second.second < 4) return false;
    plan_.stages[largest->first.owner].outputs[largest->first.output].spills = true;
    return true;
  }

  [[noreturn]] void refuse() const {
    const auto message = [](const char* flag, std::uint64_t bytes) {
      return fmt::format("this graph does not fit its budget: it needs --{} {}M", flag, divide_up(bytes, mebibyte));
    };
    if (least_.host > budget_.host) throw OverBudgetFailure<Error>(message("memory", least_.host));
    if (least_.device <= budget_.device) throw DeviceFailure("this graph needs a larger buffer than the device allows");
    throw OverBudgetFailure<DeviceFailure>(
        message("device-memory", least_.device + least_.device / (table_share - 1) + 1));
  }

  Plan plan_;
  const Machine& machine_;
  const CacheLookup& cache_lookup_;
  MemoryUse budget_, least_{UINT64_MAX, UINT64_MAX};
  std::uint64_t max_allocation_ = 0;
  std::size_t reads_scheduled_ = 0;
};

}  // namespace

Plan plan_placed(const Steps& steps, const Machine& machine, const CacheLookup& cache_lookup) {
  return BudgetFitter{add_transfers(fuse(steps, machine.caches_tiles)), machine, cache_lookup}.fit();
}

}  // namespace kiln
