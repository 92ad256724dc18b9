#include "graph/plan/budget_search.hpp"

#include "engine/opencl/device.hpp"
#include "graph/over_budget.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

namespace kiln {
namespace {

constexpr std::uint64_t mebibyte = 1 << 20;

/// One part in this many of the device's budget is left for what ops upload besides pixels: weights, tables and
/// geometry.
constexpr std::uint64_t table_share = 16;

/// However tight the budget, an op gathers its input at most this many times over. Smaller tiles would save little
/// memory, and make the time grow with the square of the image.
constexpr double gathers_at_worst = 64;

/// Tiles below this scale lose speed.
constexpr double least_efficient_scale = 0.25;

/// Twice the schedule's peak lets each stage work a band ahead of the next.
std::uint64_t memory_limit_for(std::uint64_t peak, std::uint64_t budget) {
  constexpr std::uint64_t least_headroom = 64 * mebibyte;
  return std::min(budget, std::max(2 * peak, peak + least_headroom));
}

/// The part of the host's budget that is not spent on speed alone. It is left for what no plan counts: the program
/// itself, codecs, the scratch memory that threads keep, and tables that grow with what an op finds.
std::uint64_t host_reserve_of(std::uint64_t budget) { return std::min(budget / 4, 128 * mebibyte); }

/// How many times a task reads a tile. The time that it takes to make a schedule is in proportion to this.
std::size_t reads_in(const Schedule& schedule) {
  std::size_t reads = 0;
  for (const Task& task : schedule.tasks) reads += task.reads.size();
  return reads;
}

/// Whether even smaller tiles would take too long to plan. That happens soonest where every band reads every other, as
/// in a rotation, because halving the tiles then makes four times as many reads.
bool is_too_slow_to_refine(const Schedule& schedule) {
  constexpr std::size_t most_reads_per_task = 32, always_quick = 100'000, always_slow = 1'000'000;
  return reads_in(schedule) > std::clamp(most_reads_per_task * schedule.tasks.size(), always_quick, always_slow);
}

/// Whether a peak fell by less than about 3%.
bool barely_fell(std::uint64_t before, std::uint64_t after) { return after > before / 32 * 31; }

bool has_working_memory_on_host(const Stage& stage) {
  return !stage.on_device &&
         std::ranges::any_of(stage.working_memory, [](const WorkingMemory& memory) { return memory.bytes > 0; });
}

/// Whether a stage runs an op whose jobs no budget can make smaller than whole lines or blocks of its image.
bool has_whole_jobs(const Stage& stage) {
  return stage.computation && stage.computation->traits().reads_areas && stage.computation->traits().has_whole_jobs();
}

bool is_one_job(const Stage& stage) { return has_whole_jobs(stage) && stage.outputs.front().grid.size() == 1; }

bool can_spill(const Stages& stages, const StoredTile& tile) {
  const Stage& stage = stages[tile.port.owner];
  return tile.bytes.host > 0 && stage.kind != StageKind::reduce && !stage.outputs.front().is_object &&
         !is_one_job(stage);
}

/// Marks the output that holds the most host memory at the schedule's peak, so that its tiles go to a temporary file.
/// Returns false if no output is worth spilling.
bool spill_largest_output(Plan& plan) {
  // With fewer, an output holds only the tiles that are being made and read, which must be in memory anyway.
  constexpr std::size_t least_tiles_to_spill = 4;
  /// How much of one output is in memory at the peak.
  struct Held {
    std::uint64_t bytes = 0;
    std::size_t tiles = 0;
  };

  HostPeak peak = host_peak_of(plan.schedule);
  if (peak.task != nullptr && is_one_job(plan.stages[peak.task->stage])) {
    // That job would read all of these back at once.
    for (const std::size_t index : peak.task->reads) peak.tiles.erase(index);
  }
  std::map<Port, Held> held;
  for (const std::size_t index : peak.tiles) {
    const StoredTile& tile = plan.schedule.tiles[index];
    if (!can_spill(plan.stages, tile)) continue;
    held[tile.port].bytes += tile.bytes.host;
    ++held[tile.port].tiles;
  }
  const auto largest = std::ranges::max_element(held, {}, [](const auto& output) { return output.second.bytes; });
  if (largest == held.end() || largest->second.tiles < least_tiles_to_spill) return false;
  plan.stages[largest->first.owner].outputs[largest->first.output].spills = true;
  return true;
}

/// Marks every output that can spill, for a long chain in which each stage holds the margin that the next one reads.
/// Returns false if there are only a few, which `spill_largest_output` serves better.
bool spill_all_outputs(Plan& plan) {
  constexpr std::size_t few_outputs = 4;
  std::set<Port> ports;
  for (const StoredTile& tile : plan.schedule.tiles) {
    if (can_spill(plan.stages, tile)) ports.insert(tile.port);
  }
  if (ports.size() <= few_outputs) return false;
  for (const Port& port : ports) plan.stages[port.owner].outputs[port.output].spills = true;
  return true;
}

bool has_blocks_to_cut(const Stage& stage) {
  if (!stage.computation) return false;
  const Computation::Traits& traits = stage.computation->traits();
  return !traits.first_block.empty() && traits.block_rule == BlockRule::may_be_cut;
}

}  // namespace

std::uint64_t budget_for_tiles(const DeviceProfile& device) { return device.budget - device.budget / table_share; }

BudgetSearch::BudgetSearch(const Machine& machine, const PlanContext& context, bool holds_large_images)
    : machine_(machine),
      context_(context),
      holds_large_images_(holds_large_images),
      budget_{machine.host_budget},
      sizing_{machine.tile_scale} {
  if (!machine.device) return;
  budget_.device = budget_for_tiles(*machine.device);
  max_allocation_ = machine.device->max_allocation;
}

bool BudgetSearch::prepare_another_try(Plan& plan) {
  const Schedule& schedule = plan.schedule;
  const MemoryUse needed = schedule.peak + MemoryUse{plan.gather_bytes_per_thread};
  least_needed_ = {std::min(least_needed_.host, needed.host), std::min(least_needed_.device, needed.device)};
  reads_scheduled_ += reads_in(schedule);

  const bool fits = needed.within(budget_) && buffers_fit(schedule);
  if (!fits && sizing_.most_gathers < gathers_at_worst && std::ranges::any_of(plan.stages, &Stage::has_grown_tiles)) {
    constexpr double more_gathers_each_try = 4;
    sizing_.most_gathers *= more_gathers_each_try;
    return true;
  }

  const bool can_shrink =
      sizing_.scale > least_scale(plan.stages) && !shrinking_has_stalled(schedule) && !is_too_slow_to_refine(schedule);
  // Blocks that are cut any thinner are mostly margin, which is slower than spilling.
  const bool has_thin_blocks =
      (!can_shrink || sizing_.scale <= least_efficient_scale) && std::ranges::any_of(plan.stages, has_blocks_to_cut);
  if (needed.host > budget_.host && has_thin_blocks && spill_all_outputs(plan)) {
    start_again();
    return true;
  }
  if (can_shrink && (!fits || is_worth_shrinking(plan))) {
    previous_ = {schedule.peak, schedule.tasks.size()};
    sizing_.scale /= 2;
    return true;
  }
  if (!fits) give_up_speed_for_memory(plan);
  return !fits;
}

void BudgetSearch::give_up_speed_for_memory(Plan& plan) {
  if (sizing_.may_share_inputs && std::ranges::any_of(plan.stages, has_working_memory_on_host)) {
    previous_ = {};
    sizing_ = {.scale = machine_.tile_scale, .most_gathers = gathers_at_worst, .may_share_inputs = false};
    return;
  }
  // Spilling frees only the host's memory.
  if (least_needed_.host <= budget_.host) refuse(plan);
  const bool has_spilled = (may_spill_singly() && spill_largest_output(plan)) || spill_all_outputs(plan);
  if (!has_spilled) refuse(plan);
  start_again();
}

void BudgetSearch::start_again() {
  ++spills_;
  previous_ = {};
  sizing_ = {machine_.tile_scale};
}

bool BudgetSearch::undo_halving() {
  if (previous_.tasks == 0) return false;
  sizing_.scale *= 2;
  least_plannable_scale_ = sizing_.scale;
  return true;
}

void BudgetSearch::share_out_spare_memory(Plan& plan) const {
  const MemoryUse& peak = plan.schedule.peak;
  const std::uint64_t per_thread = plan.gather_bytes_per_thread;
  std::uint64_t threads = machine_.threads;
  if (per_thread > 0) threads = std::min(threads, (budget_.host - peak.host) / per_thread);
  plan.threads = static_cast<int>(threads);

  const std::uint64_t spare = budget_.host - peak.host - threads * per_thread;
  plan.host_pool_limit = peak.host + spare - std::min(spare, host_reserve_of(budget_.host));
  plan.memory_limit = {memory_limit_for(peak.host, plan.host_pool_limit),
                       memory_limit_for(peak.device, budget_.device)};
}

double BudgetSearch::least_scale(const Stages& stages) const {
  // Both come to a few KiB: a plan that is wholly on the device starts from tiles that are 4096 times as large.
  constexpr double least_when_streamed = 0x1p-12, least_when_on_device = 0x1p-24;
  if (machine_.tile > 0) return machine_.tile_scale;  // the user has fixed the size
  return std::max(least_plannable_scale_, is_wholly_on_device(stages) ? least_when_on_device : least_when_streamed);
}

bool BudgetSearch::buffers_fit(const Schedule& schedule) const {
  return schedule.largest_device_buffer <= max_allocation_;
}

/// Whether tiles that already fit should shrink all the same, to leave room for tasks to run ahead.
bool BudgetSearch::is_worth_shrinking(const Plan& plan) const {
  // Memory beyond this buys little speed.
  constexpr std::uint64_t modest_peak = 128 * mebibyte;
  // Smaller tiles cannot make a plan modest that has whole images in hand.
  const bool can_be_modest = !holds_large_images_ && std::ranges::none_of(plan.stages, has_whole_jobs);
  const std::uint64_t host = can_be_modest ? std::min(modest_peak, budget_.host / 2) : budget_.host / 2;
  const bool leaves_room = plan.schedule.peak.within({host, budget_.device / 2});
  return !leaves_room && !machine_.caches_tiles && sizing_.scale > least_efficient_scale;
}

/// Whether the last halving made many more tasks but did not lower the peak. The peak then comes from something other
/// than the size of the tiles, such as an image that is read out of order.
bool BudgetSearch::shrinking_has_stalled(const Schedule& schedule) const {
  // With only a few tiles, all of them may be held at once whatever their size.
  constexpr std::size_t few_tasks = 64;
  const bool tasks_multiplied = previous_.tasks > few_tasks && schedule.tasks.size() > previous_.tasks * 3 / 2;
  const MemoryUse& peak = schedule.peak;
  const bool helped_host = !barely_fell(previous_.peak.host, peak.host);
  const bool helped_device = peak.device > budget_.device && !barely_fell(previous_.peak.device, peak.device);
  return buffers_fit(schedule) && tasks_multiplied && !helped_host && !helped_device;
}

/// Each output that spills on its own starts the search again, so only a few can.
bool BudgetSearch::may_spill_singly() const {
  constexpr std::size_t most_spills = 8;
  constexpr std::size_t most_reads = 6'000'000;  // a few seconds of searching
  return spills_ < most_spills && reads_scheduled_ <= most_reads;
}

/// The start of an error's message, which names the op whose one job takes much of the budget. It is empty if none
/// does.
std::string BudgetSearch::culprit_in(const Plan& plan, bool on_device) const {
  const Stage* culprit = nullptr;
  std::uint64_t most = on_device ? std::min(budget_.device, max_allocation_) / 2 : budget_.host / 2;
  for (const Task& task : plan.schedule.tasks) {
    const Stage& stage = plan.stages[task.stage];
    if (!has_whole_jobs(stage) || stage.inputs.empty() || stage.on_device != on_device) continue;
    MemoryUse bytes = task.output_bytes + task.temporary_bytes;
    bytes.host += counted_bytes(stage.working_memory[task.tile].bytes_per_thread);
    if (bytes.on(on_device) > most) std::tie(culprit, most) = std::pair{&stage, bytes.on(on_device)};
  }
  if (culprit == nullptr) return {};
  const bool is_whole = std::ranges::count(culprit->computation->traits().uncut, false) == 0;
  return fmt::format("{}: it works on {} at once, so ", context_.label_of(culprit->nodes.front()),
                     is_whole ? "the whole image" : "large parts of the image");
}

void BudgetSearch::refuse(const Plan& plan) const {
  const auto message = [&](bool on_device, std::uint64_t bytes) {
    return fmt::format("{}this graph does not fit its budget: it needs --{} {}M", culprit_in(plan, on_device),
                       on_device ? "device-memory" : "memory", divide_up(bytes, mebibyte));
  };
  const auto [host, device] = least_needed_;
  if (host > budget_.host) throw OverBudgetFailure<Error>(message(false, host));
  if (device <= budget_.device) {
    throw DeviceFailure(culprit_in(plan, true) + "this graph needs a larger buffer than the device allows");
  }
  const std::uint64_t for_tables = device / (table_share - 1) + 1;
  throw OverBudgetFailure<DeviceFailure>(message(true, device + for_tables));
}

}  // namespace kiln
